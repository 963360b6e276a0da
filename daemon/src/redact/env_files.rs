//! Finds the env files that a command names, since it may print their values without the names.

/// The most files that are taken from one command.
const MOST_FILES: usize = 8;
/// A file that ends like this holds stand-ins.
const SAMPLES: &[&str] = &[".example", ".sample", ".template", ".dist"];

/// The paths in a command that end in `.env`, `.env.*`, `*.env` or `.envrc`, as they are written.
pub fn env_files(command: &str) -> Vec<&str> {
    if !command.contains(".env") {
        return Vec::new();
    }
    let is_env_file = |path: &&str| {
        let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
        (name.ends_with(".env") || name.starts_with(".env.") || name == ".envrc")
            && !SAMPLES.iter().any(|ending| name.ends_with(ending))
    };
    let mut paths = Vec::new();
    for path in command.split(|it: char| it.is_whitespace() || "\"'`;&|()<>=".contains(it)).filter(is_env_file) {
        if paths.len() < MOST_FILES && !paths.contains(&path) {
            paths.push(path);
        }
    }
    paths
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn env_files_are_found_however_they_are_used() {
        let command =
            ". ./.env; export \"$(cat a/.env.local)\"; up --env-file=db.env <db.env; cat .env.example os.environ";
        assert_eq!(env_files(command), ["./.env", "a/.env.local", "db.env"]);
    }
}
