//! Lines as files and programs really have them. Every secret is made up, and is between `«` and `»`.

use crate::redact::Secrets;
use crate::redact::secrets::tests::{masked, masked_in_pieces, written_and_masked};

pub const SETTINGS: &str = r##"DB_PASSWORD=«plum-Tart-4471x»
DB_PASSWORD=«correcthorsebattery»
DB_PASS=«plum» # for now
export MAPS_API_KEY=«q8Zr2LmV0aXw7Kd3TnB5yHc1»
declare -x JWT_SECRET="«fig\$Jam\"9»"
STRIPE_KEY='«abc123def456»'
SMTP_PASSWORD='«it'\''s 9 figs»'
SMTP_PASSWORD="«my secret pass phrase»"
DB_PASSWORD=«p@$$w0rd#1!&(x»
DB_PASSWORD=«(Xk9&a=b;c=d»
DB_PASSWORD=«$2b$12$q8Zr2LmV0aXw7Kd3»
DB_PASSWORD = «plumTart4471»
DB_PASSWORD=«48151623»
DB_PASSWORD=«correct horse battery staple»
DB_PASSWORD=«plum{Tart}4471»
DB_PASSWORD='«$plumTart»'
DB_PASSWORD=«4471.5plumTart»
PGPASSWORD=«plumtart» psql shop
  password: &shared «plumTart4471»
  password: «super-secret-plum»
pwd = "«pässwörd-4471»"
"api_keys": ["«q8Zr2LmV0aXw7Kd3»"]
DB_PASSWORD=«plum(4471)»
# OLD_PASSWORD=«figJam1234»
SESSION_SECRET=«keyboardcatnip»
GITHUB_TOKEN=«abcdefghijkl»
SECRET_KEY_BASE=«9f8a7c1e4b2d6f30a5c8e1b7d4f2a690»
DB_PASSWORD_PROD=«plumtartfig»
SLACK_WEBHOOK_URL=«https://chat.test/hooks/q8Zr2LmV0aXw7Kd3»
      - POSTGRES_PASSWORD=«correcthorse»
      - "MYSQL_ROOT_PASSWORD=«two words»"
      POSTGRES_PASSWORD: «correcthorse»
  password: «hunter2»
  password: «plum&Tart!9»  # rotated
  password: «p@ssw0rd»
  password: «SuperSecret1»
  password: «Blue.stone7?»
  password: «river_quince_jam»
  password: «+c9!DqPP@W#$TpW(»
  password: «correct-horse-battery»
  password: «CorrectHorseBattery»
  password: '«it''s44»'
  passphrase: "«correct horse battery staple»"
  client-secret: «plum-tart-fig»
  api_key: «abc123def»
  token: «q8Zr2LmV0aXw7Kd3»
  client-key-data: «TFMwdExTMUNSVWRKVGlCU1UwRWdV9a8b==»
  db: {user: ada, password: «hunter22», port: 5432}
  "dbPassword": "«plum\"Tart\/44»",
  "password" : "«plum tart 4471»"
{"user":"ada","password":"«swordfish»","apiKey":"«k3y-q8Zr2Lm»","port":1}
{"Env":["PATH=/bin","DB_PASSWORD=«a b$c»","A=1"]}
{"name":"DB_PASSWORD","value":"«plumtart»"}
{"body":"{\"password\":\"«figJam1234»\"}"}
{"file":"A=1\nDB_PASSWORD=«figJam1234»\nB=2"}
{'user': 'ada', 'password': '«figJam1234»'}
Config(user='ada', password='«figJam1234»')
    "auth": "«YWRhOmZpZ0phbTEyMzQ=»"
    'password' => '«figJam1234»',
password = "«swordfish»" # TOML
password = «correcthorsebattery»
password=«correcthorsebattery» ; INI
spring.datasource.password=«plum!Tart»
db.password:«figJam1234»
aws_session_token = «IQoJb3JpZ2luX2VjEJr//////////wEaCXVzLWVhc3QtMSJ9»
//registry.test/:_authToken=«3f2b8c1a-7d4e-4a9b-b6c5-0e1f2a3d4c5b»
_password=«ZmlnSmFtMTIzNA==»
SECRET_KEY = '«django-insecure-k#2(x$9v!q=a^7m@0z&w)5b+_r8»'
Server=db;Password=«figJam1234»;Database=app
level=info user=ada password=«figJam1234» ok=true
GET /a?access_token=«q8Zr2LmV0aXw»&page=2 HTTP/1.1
> X-Api-Key: «abc123def456»
> Authorization: token «abc123def456»
{"password": "«Sunshine»"}
password = "«Sunshine»"
password=«Sunshine»
password = «BlueElephant»
{"password": "«prod-db-password-2024»"}
  "password": "«Here4Good!»",
  "password": «48213377»,
  password: «BlueElephant»
  password: «prod_secret_99»
  password: «SuperSecretPassword»
  adminPassword: «Plum_Tart»
secret_key = "«my-flask-signing-key-2024»"
  "secret": "«plum-tart-fig-jam»",
  api_key: «abcd-efgh-ijkl-mnop»
DB_PASSWORD=«{%8^?vq9@QOH_%Wd»
DB_PASSWORD=«@X*ECy)Y}_lTidg)»
  password: «<(d4<[Lo)}ol>tku»
password = «LcG&y8p=%d?yX2bK»
DB_PASSWORD=«=pS2*bspK82&%85v»
ADMINPASS=«plumtart»
DBPWD=«plumtart»
adminPw: «plumTart4471»
rootpw = «plumTart4471»
bindpw=«plumTart4471»
psk="«plumTart4471»"
AUTH_SALT=«q8Zr2LmV0aXw7Kd3TnB5yHc1»
DATABASE_URL=postgres://app:«plum#Tart/44?72»@db/app@2
DB_DSN=app:«plumTart4471»@tcp(db:3306)/app
url = https://«9f8a7b6c5d4e3f2a1b0c9d8e7f6a5b4c»@git.test/a.git
DB_PASSWORD=${DB_PASSWORD:-«plumTart4473»}
spring.datasource.password=${DB_PW:«plumTart4471»}
password: str = "«plumTart4471»"
"api_keys": ["«q8Zr2LmV0aXw7Kd3»", "«TnB5yHc1q8Zr2LmV»"]
DB_PASSWORD=«Plum Tart 4471»
password = «Plum Tart 4475» ; INI
  password: «plum tart 4471»
DB_PASSWORD=«plumtart» ./run.sh --port 8080
[-DB_PASSWORD=«plumTart4471»-]{+DB_PASSWORD=«figJam1234»+}
ENV DB_PASSWORD=«plumtart»
root 12 docker run -e DB_PASSWORD=«plumtart» postgres"##;

const CODE: &str = r##"DSN = "postgresql://%(user)s:%(pw)s@%(host)s"
TEST = "postgres://postgres:postgres@localhost/test amqp://guest:guest@h x://user:pass@h x://ada:ada@h x://a:%PW%@h"
API_KEY = os.environ["API_KEY"]
API_KEY=os.environ["API_KEY"]
password = form.cleaned_data["password"]
password = getpass()
    pw = pw[:-1]
    password = supplied
    password=db_password,
    password=password1)
    SECRET_KEY=old_secret,
    token: str
    password: SecretStr
    password: Optional[str] = None
    password: Uint8Array;
    password: String?
pub const BAD_PASSWORD: WIN32_ERROR = 1324u32;
    secret: Aligned64<[u8; 192]>,
    secret = digest2048;
    password: &'a str,
    private_key: Ed25519PrivateKey
    apiKey: process.env.KEY
    apiKey: process.env.S3_KEY!,
    token = self.next_token
    passwd = HTTPPasswordMgr()
    secret_key = self.secret_keys[-1]
    private_key = rsa.generate(exponent=65537, size=2048)
    secret = os.urandom(1024)
    password = base64.b64decode(raw + b"==")
    $password = $this->password;
    password: @password
    if password == "figJam1234":
    print("Password: " + shown + "1234!")
    input('Enter password: ')
a.password=e,a.token=n[0],b={password:t.pw,secret:!0}
TOKEN=$(cat token.txt)
TOKEN=`cat f`
DB_PASSWORD=$1
DB_PASSWORD="$OTHER_PASSWORD"
DB_PASSWORD=${DB_PASSWORD:-postgres}
DB_PASSWORD=${DB_PASSWORD:?unset1234}
  password: ${env:DB_PW_2024}
MYSQL_ROOT_PASSWORD=my-secret-pw
MYSQL_PASSWORD=wordpress
NEO4J_PASSWORD=neo4j
postgresql://johndoe:randompassword@localhost:5432/mydb http://host:port/a@b
  password: "#password-input",
  password: 'input[type=password]',
  password: 'varchar(255)',
  password: "bcrypt",
  password: "Required!",
  password: "current-password",
  password: hashedPassword
  password: NonEmptyString
  "confirmPassword": "Confirm",
  "pass": "passed",
Password: minimum 8 characters
Password: welcome user1234
RENDER_PASS = "shadow"
first_pass = "forward"
NUM_PASS=1234
BYPASS=everything
TOKEN=IDENTIFIER
SHOW_PASSWORD=toggle
TOKEN_ADDRESS=0x6B175474E89094C44Da98b954EedeAC495271d0F
DB_PASSWORD=
DB_PASSWORD=changeme
API_KEY=your-api-key-here
API_KEY=<your key>
OPENAI_API_KEY=sk-xxxxxxxxxxxxxxxxxxxxxxxx
aws_access_key_id = AKIAIOSFODNN7EXAMPLE
aws_secret_access_key = wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY
DB_PASSWORD_FILE=/run/secrets/db
PASSWORD_MIN_LENGTH=12
GROUP_KEY=customer
  password: "{{ vault_db_password }}"
  password: ${{ secrets.DB_PASSWORD }}
  password: <%= ENV["PW"] %>
  password: "#{pw}"
  password: !Ref DbPassword
  password: *shared
psql -c "ALTER USER ada PASSWORD='$chosen'"
  password: hashed with the salt
  password = f"user{number}-1234"
  password: the user's password
  "password": "Enter your password",
  "password": "Password:",
  "password": "Contraseña",
  "password": "Mot de passe",
  "password": "密码至少需要8个字符",
  'password' => 'required|min:8',
  "jsonwebtoken": "^9.0.0",
  "js-tokens": "^3.0.0 || ^4.0.0",
  "next-auth": "5.0.0-beta.4",
  "NextToken": "q8Zr2LmV0aXw7Kd3TnB5yHc1",
  token: "punctuation.definition.string"
  token: 'heading1',
  TOKEN = r"[A-Za-z0-9_]+"
ACCESS_TOKEN = "access_token"
  eos_token = "<|endoftext|>"
  credentials: "same-origin"
  secretName: db-creds-2024
  existingSecret: postgres-prod
  secret: app-tls-2024
  secretKey: postgres-password
  id-token: write
--- PASS: TestLogin2024 (0.00s)
PASS: test-1234.sh
/etc/passwd:root:x:0:0:root:/root:/bin/bash
src/token.py:1234:abc123def456
passwd: password updated successfully
DB_PASSWORD=[REDACTED] password: [REDACTED:12] x://u:[REDACTED:1]@h"##;

#[track_caller]
fn check(case: &str) -> Option<String> {
    let ((text, expected), secrets) = (written_and_masked(case), Secrets::default());
    let results = [masked(&secrets, &text), masked_in_pieces(&secrets, &text, 1), masked(&secrets, &expected)];
    results.into_iter().find(|result| *result != expected)
}

#[test]
fn secret_settings_are_masked_however_the_line_is_shown() {
    let before =
        ["", "\u{feff}", "A=1\n", "+", "-", "12:", "conf/secrets.yml:3:", "conf/a.env-3-", "     7\t", "db-1  | "];
    let after = ["\n", "\r\n", ""].into_iter().cycle();
    let frames = before.into_iter().zip(after);
    let cases =
        SETTINGS.lines().flat_map(|line| frames.clone().map(move |(before, after)| [before, line, after].concat()));
    assert_eq!(Vec::from_iter(cases.filter_map(|case| check(&case))), [""; 0]);
}

#[test]
fn a_value_may_be_on_the_line_after_its_name() {
    for case in [
        "  - name: DB_PASSWORD\n    value: «correcthorse»\n  - name: PORT\n    value: abc12345\n",
        "{\n  \"name\": \"API_KEY\",\r\n  \"value\": \"«abc123def456»\"\n}",
        "password: |-\n  «figJam1234»\nuser: ada\n",
        "\"api_keys\": [\n  \"«q8Zr2LmV0aXw7Kd3»\",\n  \"«TnB5yHc1q8Zr2LmV»\"\n],\n\"a\": \"abc123def456\"",
        "api_keys:\n  - «q8Zr2LmV0aXw7Kd3»\n  - «TnB5yHc1q8Zr2LmV»\nids:\n  - abc123def456\n",
        "+  password:\r\n+    «plumTart4478»\r\n",
        "secret:\n  value: «plumTart4471»\n",
        "password = \"\"\"\n«plumTart4471»\n\"\"\"\nport = 1\n",
        "private_key: |\n  «q8Zr2LmV0aXw7Kd3»\n  «TnB5==»\nuser: ada\n",
        "password: >\n  The password to log in with.\npassword:\n  minLength12: 1\nPassword:\nplumTart4471\n",
        "if not password:\n    abort1234\n",
        "A=1\0DB_PASSWORD=«plumtart»\0B=2\0",
    ] {
        assert_eq!(check(case), None);
    }
}

#[test]
fn colours_do_not_hide_a_setting() {
    let line = "\x1b[35m.env\x1b[m:DB_\x1b[01;31m\x1b[KPASSWORD\x1b[m\x1b[K=plumtart\n";
    assert_eq!(masked(&Secrets::default(), line), line.replace("plumtart", "[REDACTED:1]"));
}

#[test]
fn code_templates_examples_and_labels_stay() {
    assert_eq!(Vec::from_iter(CODE.lines().filter_map(|line| check(&format!("{line}\n")))), [""; 0]);
}

#[test]
fn a_value_has_one_mark_however_it_was_found() {
    let token = format!("ghp_{}", "aB3xY7".repeat(6));
    let text = format!(
        "A_PASSWORD='fig/Jam\"1'\n\"pw_secret\": \"fig\\/Jam\\\"1\"\nx://u:fig%2FJam%221@h\nB_TOKEN={token}\n{token}\n"
    );
    let masked = masked(&Secrets::default(), &text);
    assert_eq!(Vec::from_iter(crate::redact::marks_in(&masked)), [1, 1, 1, 2, 2], "{masked}");
}
