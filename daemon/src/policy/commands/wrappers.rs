//! Programs that run their arguments as a command.

use super::Caller;
use crate::policy::values::{Argument, Fact, Options, Shape, joined_arguments, option_values};
use crate::policy::{Grammar, Judge, Verdict};

/// Options are named as [`super::options::parse`] names them.
struct Wrapper {
    names: &'static str,
    options: &'static str,
    /// Operands before the command, such as `timeout`'s duration.
    skips: usize,
    /// Options with which it runs nothing.
    inert: &'static [&'static str],
    /// Options whose value is the folder to run in.
    folder: &'static [&'static str],
    /// Options whose value is a file that it writes.
    output: &'static [&'static str],
    /// It takes `NAME=value` before the command.
    assigns: bool,
    /// Without a command it starts a shell.
    else_shell: bool,
}

const PLAIN: Wrapper = Wrapper {
    names: "",
    options: "",
    skips: 0,
    inert: &[],
    folder: &[],
    output: &[],
    assigns: false,
    else_shell: false,
};

#[rustfmt::skip]
const WRAPPERS: &[Wrapper] = &[
    Wrapper { names: "nohup unbuffer chronic eatmydata busybox toybox", options: "list", ..PLAIN },
    Wrapper { names: "noglob -", ..PLAIN },
    Wrapper { names: "nocorrect", assigns: true, ..PLAIN },
    Wrapper { names: "exec", options: "c l a=", ..PLAIN },
    Wrapper { names: "nice gnice", options: "n,adjustment= 0 1 2 3 4 5 6 7 8 9", ..PLAIN },
    Wrapper { names: "setsid", options: "c,ctty f,fork w,wait", ..PLAIN },
    Wrapper { names: "stdbuf gstdbuf", options: "i,input= o,output= e,error=", ..PLAIN },
    Wrapper { names: "caffeinate", options: "d i m s u t= w=", ..PLAIN },
    Wrapper { names: "timeout gtimeout", skips: 1, options: "k,kill-after= s,signal= v,verbose f,foreground p,preserve-status", ..PLAIN },
    Wrapper { names: "ionice", options: "c,class= n,classdata= t,ignore p,pid= P,pgid= u,uid=", inert: &["p", "P", "u"], ..PLAIN },
    Wrapper { names: "taskset", skips: 1, options: "a,all-tasks c,cpu-list p,pid", inert: &["p"], ..PLAIN },
    Wrapper { names: "chrt", skips: 1, inert: &["p", "m"],
        options: "a,all-tasks b,batch f,fifo i,idle o,other r,rr R,reset-on-fork v,verbose p,pid m,max", ..PLAIN },
    Wrapper { names: "time gtime", output: &["o"], assigns: true,
        options: "p,portability v,verbose q,quiet a,append l h f,format= o,output=", ..PLAIN },
    Wrapper { names: "env genv", folder: &["C"], assigns: true,
        options: "i,ignore-environment 0,null v,debug u,unset= C,chdir= S,split-string= default-signal? ignore-signal? block-signal?", ..PLAIN },
    Wrapper { names: "sudo", folder: &["D"], assigns: true, inert: &["l", "v", "K", "V"],
        options: "A,askpass b,background B,bell E preserve-env? H,set-home i,login k,reset-timestamp K,remove-timestamp l,list \
            n,non-interactive P,preserve-groups S,stdin s,shell v,validate V C,close-from= D,chdir= g,group= p,prompt= \
            T,command-timeout= u,user= U,other-user=", ..PLAIN },
    Wrapper { names: "doas", options: "n u=", ..PLAIN },
    Wrapper { names: "pkexec", options: "user= keep-cwd disable-internal-agent", else_shell: true, ..PLAIN },
    Wrapper { names: "chroot", skips: 1, options: "userspec= groups= skip-chdir", else_shell: true, ..PLAIN },
    Wrapper { names: "fakeroot", options: "u,unknown-is-real", else_shell: true, ..PLAIN },
    Wrapper { names: "linux32 linux64 i386 x86_64", options: "R,addr-no-randomize", else_shell: true, ..PLAIN },
    Wrapper { names: "setarch", options: "R,addr-no-randomize", else_shell: true, ..PLAIN },
    Wrapper { names: "unshare", folder: &["w"], else_shell: true,
        options: "m u i n p U C T mount? uts? ipc? net? pid? user? cgroup? time? f,fork r,map-root-user c,map-current-user \
            mount-proc? kill-child? propagation= w,wd=", ..PLAIN },
    Wrapper { names: "nsenter", else_shell: true,
        options: "a,all t,target= m,mount? u,uts? i,ipc? n,net? p,pid? U,user? C,cgroup? F,no-fork", ..PLAIN },
    Wrapper { names: "setpriv",
        options: "reuid= regid= groups= clear-groups init-groups keep-groups nnp,no-new-privs inh-caps= bounding-set= pdeathsig=", ..PLAIN },
    Wrapper { names: "prlimit", inert: &["p"],
        options: "p,pid= c,core? d,data? f,fsize? l,memlock? m,rss? n,nofile? s,stack? t,cpu? u,nproc? v,as?", ..PLAIN },
    Wrapper { names: "strace ltrace", output: &["o"],
        options: "c C f,follow-forks i k q r t T v x y z Z e,trace= o,output= p,attach= s,string-limit= P,trace-path=", ..PLAIN },
    Wrapper { names: "flock", skips: 1,
        options: "s,shared x,e,exclusive u,unlock n,nb,nonblock o,close F,no-fork verbose w,wait,timeout= E,conflict-exit-code=", ..PLAIN },
    Wrapper { names: "watch",
        options: "b,beep c,color d,differences? e,errexit g,chgexit p,precise t,no-title w,no-wrap x,exec n,interval= q,equexit=", ..PLAIN },
    Wrapper { names: "xargs gxargs",
        options: "0,null a,arg-file= d,delimiter= E= e,eof? I= J= i,replace? L= l,max-lines? n,max-args= o,open-tty P,max-procs= \
            p,interactive r,no-run-if-empty s,max-chars= t,verbose x,exit show-limits", ..PLAIN },
];

impl Judge<'_> {
    pub fn wrapper(&mut self, name: &str, arguments: &[Argument]) -> Verdict {
        let Some(wrapper) = WRAPPERS.iter().find(|wrapper| wrapper.names.split(' ').any(|known| known == name)) else {
            return self.other_wrapper(name, arguments);
        };
        let names_architecture = name == "setarch" && arguments.first().is_some_and(|first| !first.may_start_with("-"));
        let Some(options) = self.options(wrapper.options, &arguments[usize::from(names_architecture)..])? else {
            return Ok(());
        };
        if options.has(wrapper.inert) || options.has(&["help", "version"]) {
            return Ok(());
        }
        options.values(wrapper.folder).try_for_each(|folder| self.start_in(folder))?;
        for file in options.values(wrapper.output) {
            if file.may_start_with("|") || file.may_start_with("!") {
                self.unknowable("the output may go to a command", "name a file")?;
            }
            self.write(file, false)?;
        }
        let (skipped, mut words) = options.operands.split_at(wrapper.skips.min(options.operands.len()));
        // Newer versions of chrt let the priority be left out.
        if skipped
            .iter()
            .any(|operand| operand.several || (name == "chrt" && !operand.shapes.iter().all(Shape::is_number)))
        {
            return self
                .unknowable("where its command starts is not known", "write out the operand before the command");
        }
        let is_env = wrapper.names.starts_with("env");
        if is_env && words.first().is_some_and(|first| first.is("-")) {
            words = &words[1..];
        }
        if name == "sudo" || (is_env && (!options.found.is_empty() || words.len() < options.operands.len())) {
            self.state.note(Fact::EnvironmentReplaced);
        }
        if is_env && let Some(line) = options.values(&["S"]).next() {
            return self.split_string(line, &options);
        }
        while wrapper.assigns
            && let Some(word) = words.first().filter(|word| !word.several)
        {
            let Some(pairs) = word.shapes.iter().map(Shape::split_assignment).collect::<Option<Vec<_>>>() else {
                break;
            };
            pairs.into_iter().try_for_each(|(variable, value)| self.set_variable(variable, &[value]))?;
            words = &words[1..];
        }
        self.wrapped_command(wrapper, &options, words)
    }

    fn wrapped_command(&mut self, wrapper: &Wrapper, options: &Options, words: &[Argument]) -> Verdict {
        let name = wrapper.names.split(' ').next().unwrap_or_default();
        if name == "chroot" || (name == "sudo" && options.has(&["i"])) {
            self.start_in(&Argument::unknown_words())?;
        }
        match (name, words) {
            ("xargs", [_, ..]) => self.xargs(options, words),
            ("watch", _) if !options.has(&["x"]) => self.code_in_new_shell(Grammar::Sh, &joined_arguments(words), &[]),
            ("flock", [option, code]) if option.is("-c") || option.is("--command") => {
                self.code_in_new_shell(Grammar::Sh, code, &[])
            }
            ("sudo", []) if options.has(&["i", "s"]) => self.shell_on_stdin(),
            ("sudo", _) if options.has(&["i", "s"]) && words.iter().any(|word| word.may_contain(&['$'])) => {
                self.unknowable("sudo's shell expands the arguments again", "leave out -i and -s")
            }
            (_, []) if wrapper.else_shell => self.shell_on_stdin(),
            // sudo can hand its command to a shell, and in zsh the others can stand before a builtin.
            _ if (name == "sudo" && options.has(&["i", "s"]))
                || matches!(name, "noglob" | "nocorrect" | "exec" | "time") =>
            {
                self.nested(|judge| judge.run(words, Caller::Builtin))
            }
            _ => self.run_inner(words),
        }
    }

    fn xargs(&mut self, options: &Options, words: &[Argument]) -> Verdict {
        let mut words = words.to_vec();
        for (_, marker) in options.found.iter().filter(|(name, _)| matches!(*name, "I" | "i" | "J")) {
            let Some(marker) = marker.as_ref().map_or(Some("{}"), Argument::known).filter(|marker| !marker.is_empty())
            else {
                return self.unknowable("the text that xargs replaces is computed", "write it out");
            };
            words = words.iter().map(|word| word.with_replaced(marker, &[Shape::ANYTHING])).collect();
        }
        // A later -L or -n cancels -I.
        if !options.has(&["I", "i"]) || options.has(&["L", "l", "n"]) {
            words.push(Argument::unknown_words());
        }
        self.run_inner(&words)
    }

    /// `env -S 'a b'` puts the words of its string in the option's place.
    fn split_string(&mut self, line: &Argument, options: &Options) -> Verdict {
        let is_last = options.found.iter().position(|(name, _)| *name == "S") == Some(options.found.len() - 1);
        let Some(words) = line
            .known()
            .filter(|text| is_last && !text.contains(['\\', '$', '#', '\r', '\x0b', '\x0c']))
            .and_then(shlex::split)
        else {
            return self
                .unknowable("env splits this string in a way of its own", "give the words as separate arguments");
        };
        let words: Vec<_> = words.into_iter().map(Argument::literal).chain(options.operands.iter().cloned()).collect();
        self.nested(|judge| judge.wrapper("env", &words))
    }

    fn other_wrapper(&mut self, name: &str, arguments: &[Argument]) -> Verdict {
        match name {
            "su" | "runuser" | "script" | "sg" => {
                let lines = option_values("-c --command --session-command", arguments);
                if arguments.iter().any(|argument| argument.known().is_none() && argument.may_start_with("-"))
                    || !option_values("--shell", arguments).is_empty()
                {
                    self.unknowable("its options are computed, or choose another shell", "write them out")?;
                }
                match arguments.iter().position(|argument| argument.is("--")) {
                    Some(end) if name == "runuser" && lines.is_empty() => self.run_inner(&arguments[end + 1..]),
                    _ if lines.is_empty() => self.shell_on_stdin(),
                    _ => lines.iter().try_for_each(|line| self.code_in_new_shell(Grammar::Sh, line, &[])),
                }
            }
            "parallel" | "sem" => self.unknowable("parallel builds command lines from its input", "use xargs -P"),
            _ => self.launcher(if name.starts_with("ld-linux") { "ld.so" } else { name }, arguments),
        }
    }
}
