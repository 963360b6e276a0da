//! The table. A row starts with the commands that it describes. In one, `|` separates choices and `*` is any operand.

use super::Property::{self, *};
use super::Runner::{Launcher, Module, Script, Task, Wrapper};
use crate::syntax::Grammar::{Bash, Cmd, PowerShell, Sh, Zsh};

const PNPM_EXEC: &str = "c,shell-mode s,silent parallel package= allow-build=";
const PNPM_SHELL: Property = JoinsTextWith("-c --shell-mode");
const BUN: &str = "b,bun no-install silent verbose watch hot p,package= F,filter= cwd=";
const UV: &str = "m,module q,quiet frozen locked no-sync no-project isolated all-extras dev no-dev p,python= w,with= from= extra= \
    group= package= project= directory= env-file=";

#[rustfmt::skip]
pub const TABLE: &[(&str, &[Property])] = &[
    // Shells
    ("bash|rbash|bash-static", &[Shell(Bash)]),
    ("sh|dash|ash|posh", &[Shell(Sh)]),
    ("zsh|rzsh", &[Shell(Zsh)]),
    ("pwsh|powershell", &[Shell(PowerShell)]),
    ("cmd", &[Shell(Cmd)]),
    ("ksh|mksh|yash|fish|csh|tcsh|nu|elvish|xonsh", &[ForeignShell]),

    // Wrappers
    ("nohup|unbuffer|chronic|eatmydata|busybox|toybox", &[Runs(Wrapper, "list")]),
    ("command|builtin", &[Runs(Wrapper, "p v V"), InertWith("v V"), BeforeBuiltins]),
    ("exec", &[Runs(Wrapper, "c l a="), BeforeBuiltins]),
    ("noglob|-", &[Runs(Wrapper, ""), BeforeBuiltins]),
    ("nocorrect", &[Runs(Wrapper, ""), Assigns, BeforeBuiltins]),
    ("time|gtime", &[Runs(Wrapper, "p,portability v,verbose q,quiet a,append l h f,format= o,output="), ReportsTo("o"), Assigns,
        BeforeBuiltins]),
    ("nice|gnice", &[Runs(Wrapper, "n,adjustment= 0 1 2 3 4 5 6 7 8 9")]),
    ("setsid", &[Runs(Wrapper, "c,ctty f,fork w,wait")]),
    ("stdbuf|gstdbuf", &[Runs(Wrapper, "i,input= o,output= e,error=")]),
    ("caffeinate", &[Runs(Wrapper, "d i m s u t= w=")]),
    ("timeout|gtimeout", &[Runs(Wrapper, "k,kill-after= s,signal= v,verbose f,foreground p,preserve-status"), SkipsOperand]),
    ("ionice", &[Runs(Wrapper, "c,class= n,classdata= t,ignore p,pid= P,pgid= u,uid="), InertWith("p P u")]),
    ("taskset", &[Runs(Wrapper, "a,all-tasks c,cpu-list p,pid"), SkipsOperand, InertWith("p")]),
    ("chrt", &[Runs(Wrapper, "a,all-tasks b,batch f,fifo i,idle o,other r,rr R,reset-on-fork v,verbose p,pid m,max"), SkipsOperand,
        InertWith("p m")]),
    ("env|genv", &[Runs(Wrapper, "i,ignore-environment 0,null v,debug u,unset= C,chdir= S,split-string= default-signal? \
        ignore-signal? block-signal?"), FolderIn("C"), Assigns]),
    ("sudo", &[Runs(Wrapper, "A,askpass b,background B,bell E preserve-env? H,set-home i,login k,reset-timestamp K,remove-timestamp \
        l,list n,non-interactive P,preserve-groups S,stdin s,shell v,validate V C,close-from= D,chdir= g,group= p,prompt= \
        T,command-timeout= u,user= U,other-user="), FolderIn("D"), Assigns, InertWith("l v K V")]),
    ("doas", &[Runs(Wrapper, "n u=")]),
    ("pkexec", &[Runs(Wrapper, "user= keep-cwd disable-internal-agent"), ElseShell]),
    ("chroot", &[Runs(Wrapper, "userspec= groups= skip-chdir"), SkipsOperand, ElseShell]),
    ("fakeroot", &[Runs(Wrapper, "u,unknown-is-real"), ElseShell]),
    ("linux32|linux64|i386|x86_64", &[Runs(Wrapper, "R,addr-no-randomize"), ElseShell]),
    ("setarch", &[Runs(Wrapper, "R,addr-no-randomize"), MaySkipOperand, ElseShell]),
    ("unshare", &[Runs(Wrapper, "m u i n p U C T mount? uts? ipc? net? pid? user? cgroup? time? f,fork r,map-root-user \
        c,map-current-user mount-proc? kill-child? propagation= w,wd="), FolderIn("w"), ElseShell]),
    ("nsenter", &[Runs(Wrapper, "a,all t,target= m,mount? u,uts? i,ipc? n,net? p,pid? U,user? C,cgroup? F,no-fork"), ElseShell]),
    ("setpriv", &[Runs(Wrapper, "reuid= regid= groups= clear-groups init-groups keep-groups nnp,no-new-privs inh-caps= \
        bounding-set= pdeathsig=")]),
    ("prlimit", &[Runs(Wrapper, "p,pid= c,core? d,data? f,fsize? l,memlock? m,rss? n,nofile? s,stack? t,cpu? u,nproc? v,as?"),
        InertWith("p")]),
    ("strace|ltrace", &[Runs(Wrapper, "c C f,follow-forks i k q r t T v x y z Z e,trace= o,output= p,attach= s,string-limit= \
        P,trace-path="), ReportsTo("o")]),
    ("flock", &[Runs(Wrapper, "s,shared x,e,exclusive u,unlock n,nb,nonblock o,close F,no-fork verbose w,wait,timeout= \
        E,conflict-exit-code="), SkipsOperand]),
    ("watch", &[Runs(Wrapper, "b,beep c,color d,differences? e,errexit g,chgexit p,precise t,no-title w,no-wrap x,exec \
        n,interval= q,equexit="), JoinsText]),
    ("xargs|gxargs", &[Runs(Wrapper, "0,null a,arg-file= d,delimiter= E= e,eof? I= J= i,replace? L= l,max-lines? n,max-args= \
        o,open-tty P,max-procs= p,interactive r,no-run-if-empty s,max-chars= t,verbose x,exit show-limits")]),

    // Launchers of the system
    ("valgrind|numactl|systemd-run|systemd-cat|dbus-run-session|ssh-agent|firejail|proxychains|torsocks", &[Runs(Launcher, "")]),
    ("rlwrap|ccache|sccache|xcrun|arch|choom|start-stop-daemon|ld.so", &[Runs(Launcher, "")]),
    ("xvfb-run", &[Runs(Launcher, "a,auto-servernum s,server-args= n,server-num=")]),
    ("perf stat|record, perf * stat|record", &[Runs(Launcher, "")]),
    ("runcon", &[Runs(Launcher, ""), MaySkipOperand]),
    ("logsave", &[Runs(Launcher, "a s v"), SkipsOperand]),

    // JavaScript
    ("npm", &[Leading("C,prefix= w,workspace= loglevel= registry= s,silent q,quiet g,global workspaces"), Takes("g,global"),
        Subcommands("install,i,in,ins,inst,insta,instal,isnt,isnta,isntal,isntall,add uninstall,un,unlink,remove,rm,r \
        update,up,upgrade,udpate ci,clean-install,ic,install-clean run,run-script,rum,urn exec,x test,t,tst")]),
    ("npm exec|exe|x", &[Runs(Launcher, "y,yes no no-install q,quiet package= c,call="), Package, OptionsAnywhere, TakesText,
        TextIn("-c --call")]),
    ("npm explore", &[Runs(Launcher, ""), SkipsOperand, JoinsText]),
    ("npx", &[Runs(Launcher, "y,yes no no-install q,quiet p,package= c,call="), Package, TakesText, TextIn("-c --call")]),
    ("pnpm", &[Leading("C,dir= F,filter= r,recursive s,silent w"), Runs(Task, PNPM_EXEC), PNPM_SHELL,
        Subcommands("install,i remove,rm,uninstall,un update,up,upgrade add dlx env exec import init link ls patch run test unlink")]),
    ("pnpm exec|dlx, pnpm recursive|multi|m exec, pnpx|pnx", &[Runs(Launcher, PNPM_EXEC), Package, PNPM_SHELL]),
    ("yarn|yarnpkg, yarn|yarnpkg workspace *", &[Runs(Task, "")]),
    ("yarn|yarnpkg", &[Leading("cwd= s,silent"),
        Subcommands("add dlx exec import info init install link login patch remove run test unlink workspace workspaces")]),
    ("yarn|yarnpkg dlx", &[Runs(Launcher, "q,quiet p,package="), Package]),
    ("yarn|yarnpkg exec", &[Runs(Launcher, ""), TakesText]),
    ("yarn|yarnpkg workspace|workspaces * exec|dlx", &[Runs(Launcher, "q,quiet"), Package, TakesText]),
    ("yarn|yarnpkg run, yarn|yarnpkg workspace|workspaces * run", &[Runs(Task, "T,top-level B,binaries-only")]),
    ("bun", &[Runs(Task, BUN), Subcommands("install,i add,a remove,rm exec info init link patch run test unlink x")]),
    ("bun run", &[Runs(Task, BUN)]),
    ("bun x, bunx", &[Runs(Launcher, BUN), Package]),
    ("bun exec", &[Runs(Launcher, ""), JoinsText]),
    ("deno x", &[Runs(Launcher, "A,allow-all y,yes q,quiet p,package="), Package]),
    ("deno run", &[Runs(Task, "A,allow-all q,quiet allow-read allow-write allow-net allow-env allow-run c,config="), Package]),
    ("deno task", &[TextIn("--eval")]),
    ("corepack", &[Runs(Launcher, ""), Package, Subcommands("cache disable enable install pack prepare up use")]),
    ("nvm exec", &[Runs(Launcher, "silent lts"), MaySkipOperand]),
    ("n exec", &[Runs(Launcher, "d,download"), SkipsOperand]),
    ("fnm exec", &[Runs(Launcher, "using=")]),
    ("volta run", &[Runs(Launcher, "bundled-npm no-yarn verbose quiet node= npm= pnpm= yarn= env="), OptionsAnywhere]),

    // Python
    ("python|pypy|py", &[Versioned, Runs(Module, "b B d E i I O P q R s S u v x 3? W= X= c= m=")]),
    ("coverage run", &[Runs(Script, "m,module a,append p,parallel-mode branch source= rcfile=")]),
    ("pip", &[Versioned, Leading("q,quiet v,verbose")]),
    ("pip install", &[Takes("U,upgrade e,editable= r,requirement=")]),
    ("uv", &[Leading("directory= project= q,quiet v,verbose offline")]),
    ("uv run", &[Runs(Launcher, UV)]),
    ("uv tool run|uvx, uvx", &[Runs(Launcher, UV), Package]),
    ("pipx run", &[Runs(Launcher, "no-cache q,quiet spec= python="), Package]),
    ("poetry|pipenv|pdm|rye run", &[Runs(Launcher, "")]),
    ("hatch run", &[Runs(Launcher, "e,env="), Package]),
    ("hatch env run", &[Runs(Launcher, "e,env= i,include= x,exclude= f,filter=")]),
    ("tox exec|e", &[Runs(Launcher, ""), After("--")]),
    ("conda|mamba|micromamba run", &[Runs(Launcher, "no-capture-output live-stream clean-env n,name= p,prefix= r,root-prefix= cwd=")]),
    ("pixi run|r", &[Runs(Launcher, "frozen locked clean-env skip-deps e,environment= manifest-path="), TakesText]),
    ("pixi exec|x", &[Runs(Launcher, "s,spec= w,with= c,channel=")]),

    // Other languages
    ("pyenv|rbenv|nodenv|goenv|jenv|plenv|phpenv|asdf|carton|perlbrew|fvm exec", &[Runs(Launcher, "with=")]),
    ("bundle|bundler exec|exe|ex|e", &[Runs(Launcher, "keep-file-descriptors gemfile="), TakesText]),
    ("gem exec", &[Runs(Launcher, "conservative g,gem= v,version="), Package]),
    ("rvm", &[Runs(Launcher, ""), After("do exec")]),
    ("rvm-exec", &[Runs(Launcher, ""), MaySkipOperand]),
    ("composer exec, composer global exec", &[Runs(Launcher, "v,verbose q,quiet n,no-interaction d,working-dir="), OptionsAnywhere, TakesText]),
    ("rustup run", &[Runs(Launcher, "install"), SkipsOperand]),
    ("opam exec, opam config exec", &[Runs(Launcher, "switch="), OptionsAnywhere]),
    ("cabal|stack exec|v2-exec|new-exec", &[Runs(Launcher, "package= cwd= resolver="), OptionsAnywhere]),
    ("ghcup run", &[Runs(Launcher, "i,install ghc= cabal= hls= stack="), OptionsAnywhere]),

    // Environments for any language
    ("mise|rtx exec|x", &[Runs(Launcher, ""), After("--"), TextIn("-c --command")]),
    ("nix develop|shell", &[Runs(Launcher, ""), After("-c --command")]),
    ("nix run", &[Runs(Launcher, "impure"), Package, OptionsAnywhere]),
    ("nix-shell", &[TextIn("--run --command")]),
    ("guix shell|environment", &[Runs(Launcher, ""), After("--")]),
    ("flox activate", &[Runs(Launcher, ""), After("--"), TextIn("-c --command")]),
    ("flox run", &[Runs(Launcher, "p,package=")]),
    ("devbox run", &[Runs(Launcher, "pure q,quiet c,config= e,env= env-file="), OptionsAnywhere, TakesText]),
    ("devenv shell", &[Runs(Launcher, "")]),
    ("direnv exec, asdf env", &[Runs(Launcher, ""), SkipsOperand]),
    ("dotenv", &[Runs(Launcher, "o,override e= f,file= v= p="), OptionsAnywhere, Subcommands("get list run set unset")]),
    ("dotenv|dotenvx run", &[Runs(Launcher, "override no-override overload f,file,env-file= e,env=")]),
    ("cross-env", &[Runs(Launcher, ""), Assigns]),
    ("cross-env-shell", &[Runs(Launcher, ""), Assigns, JoinsText]),

    // git
    ("git", &[Leading("C= c= git-dir= work-tree= namespace= config-env= super-prefix= attr-source= shallow-file= p,paginate \
        P,no-pager bare no-replace-objects no-lazy-fetch no-optional-locks no-advice literal-pathspecs no-literal-pathspecs \
        glob-pathspecs noglob-pathspecs icase-pathspecs"), Takes("f,force"), Subcommands("add,stage")]),
    ("git add", &[Takes("A,all u,update")]),
    ("git branch", &[Takes("d,delete m,move")]),
    ("git commit", &[Takes("a,all e,edit i,include n,no-verify o,only p,patch q,quiet s,signoff v,verbose z,null amend no-edit \
        allow-empty u,untracked-files? S,gpg-sign? m,message= F,file= C,reuse-message= c,reedit-message= t,template= author= \
        date= cleanup= fixup= squash= trailer= pathspec-from-file=")]),
    ("git merge", &[Takes("q,quiet no-ff ff-only no-edit squash m,message=")]),
    ("git push", &[Takes("d,delete u,set-upstream q,quiet o,push-option=")]),
    ("git tag", &[Takes("a,annotate s,sign d,delete m,message=")]),
    ("git push|fetch|add|rm|clean|branch|tag", &[PlainDashes]),
    ("git rebase", &[RepeatsTextIn("-x --exec")]),
    ("git filter-branch", &[RepeatsTextIn("--setup --env-filter --tree-filter --index-filter --parent-filter --msg-filter \
        --commit-filter --tag-name-filter")]),
    ("git difftool", &[HelperIn("-x --extcmd")]),
    ("git clone", &[HelperIn("-u --upload-pack")]),
    ("git fetch|pull|ls-remote|fetch-pack|archive", &[HelperIn("--upload-pack --exec")]),
    ("git push|send-pack", &[HelperIn("--receive-pack --exec")]),
    ("git diff|log|show|whatchanged|shortlog|blame|stash|reflog|rev-list|diff-tree|diff-index|diff-files|range-diff",
        &[WritesTo("--output")]),

    // Other programs with subcommands
    ("cargo", &[Leading("C= Z= color= config= q,quiet v,verbose locked offline frozen"),
        Subcommands("build,b check,c run,r test,t remove,rm")]),
    ("docker", &[Leading("H,host= c,context= l,log-level= f,file= p,project-name= config= D,debug")]),
    ("kubectl", &[Leading("n,namespace= s,server= context= kubeconfig= cluster= user=")]),
    ("make", &[Leading("C,directory= s,silent k B no-print-directory")]),
    ("go", &[Leading("C=")]),
    ("gh", &[Leading("R,repo=")]),
    ("gh pr|issue", &[Takes("title= body=")]),
    ("systemctl", &[Leading("H,host= M,machine= q,quiet user system no-pager")]),

    // Queries
    ("grep|egrep|fgrep|ggrep|zgrep|bzgrep|xzgrep|ugrep|rg|ag|ack|findstr|pgrep, git grep", &[ExitOne("found no match")]),
    ("diff|gdiff|zdiff|colordiff|cmp, git diff|diff-index|diff-files|diff-tree", &[ExitOne("found differences")]),

    // Programs that work on files
    ("cc|c++|clang|clang++|clang-tidy|g++|gcc", &[Versioned]),
    ("cat|head|tail|less|more|grep|rg|sed|wc|ls|du|rm|rmdir|shred|touch|truncate|tee|cp|mv|chmod|chown", &[TakesFiles]),
    ("rm", &[Takes("r,R,recursive f,force v,verbose")]),
    ("cp", &[Takes("r,R,recursive f,force")]),
    ("mv", &[Takes("f,force")]),
    ("chmod|chown", &[Takes("R,recursive")]),
    ("curl", &[Takes("k,insecure s,silent S,show-error L,location f,fail X,request= H,header= d,data= o,output= T,upload-file=")]),
    ("sed", &[Takes("i,in-place? n,quiet,silent E,r,regexp-extended s,separate u,unbuffered z,null-data e,expression= f,file="),
        EditsInPlace]),
    ("yq", &[Takes("i,inplace,in-place e n r y Y P o,output-format= p,input-format="), EditsInPlace]),
    ("uniq", &[Takes("c,count d,repeated D i,ignore-case u,unique z,zero-terminated f,skip-fields= s,skip-chars= w,check-chars="),
        WritesSecondOperand]),
    ("xxd", &[Takes("a? b? C? d? e? E? i? p? r? u? c= g= l= n= o= R= s="), WritesSecondOperand]),
    ("sort", &[HelperIn("--compress-program")]),
    ("sort|shuf|iconv|base64", &[WritesTo("-o --output")]),
    ("tree", &[WritesTo("-o")]),
    ("less", &[WritesTo("-o -O --log-file --LOG-FILE")]),
    ("rg", &[HelperIn("--pre --hostname-bin")]),
    ("split", &[HelperIn("--filter")]),
    ("install", &[HelperIn("--strip-program")]),
    ("man", &[HelperIn("-P --pager")]),
    ("rsync", &[HelperIn("-e --rsh")]),
    ("zip", &[HelperIn("-TT --unzip-command")]),
    ("tar", &[HelperIn("-I -F --use-compress-program --to-command --info-script --new-volume-script --rsh-command")]),
];
