//! The variables that Codex and Gemini CLI withhold from a server, and that their entries therefore ask for by name.
//!
//! These lists hold what a terminal, a desktop session or a project sets, since the login shell cannot supply that. No
//! variable that exists to hold a secret belongs here.

/// What Codex drops, in rows as they are written into its settings. By itself it passes only `HOME`, `PATH`, the locale
/// and their kin, and most variables that name a CA bundle.
pub(super) const BY_CODEX: &[&[&str]] = &[
    &["SHELLKEEP_HOME", "SHELLKEEP_HTTP", "SHELLKEEP_RULES", "BASH_ENV", "ZDOTDIR", "XDG_CONFIG_HOME"],
    &["SSH_AUTH_SOCK", "KRB5CCNAME", "GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL"],
    &["GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL"],
    &["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS"],
    &["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "all_proxy", "no_proxy"],
    &["SSL_CERT_DIR", "AWS_CA_BUNDLE"],
    &["VIRTUAL_ENV", "CONDA_PREFIX", "CONDA_DEFAULT_ENV", "PYENV_VERSION", "PYTHONPATH"],
    &["JAVA_HOME", "GOROOT", "GOPATH", "CARGO_HOME", "RUSTUP_HOME", "RUSTUP_TOOLCHAIN", "GEM_HOME", "GEM_PATH"],
    // Without these a command still works, but on another cluster or account than the terminal's.
    &["DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CERT_PATH", "DOCKER_TLS_VERIFY", "KUBECONFIG"],
    &["AWS_PROFILE", "AWS_REGION", "AWS_DEFAULT_REGION"],
];

/// What Gemini CLI drops although it is no secret, for the `AUTH` or `CERT` in its name. It passes nearly all the rest,
/// and withholds a proxy only when its address holds a password.
///
/// A variable named here arrives empty when it is not set, and `gemini mcp add` saves its value of the moment in the
/// entry. So `GIT_AUTHOR_NAME` and the like are left out: one project's value would silently hold in every other.
pub(super) const BY_GEMINI: &[&str] = &[
    "SSH_AUTH_SOCK",
    "XAUTHORITY",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "PIP_CERT",
    "DOCKER_CERT_PATH",
];
