//! wcli0's `transport` setting. The daemon has one HTTP server, which its owner turns on, so a shim opens no other.

use std::ffi::OsString;
use std::net::{IpAddr, Ipv4Addr, SocketAddr};

use super::config::Transport;
use crate::compat::setup::{Channel, Setup};
use crate::config::ALLOW_VARIABLE;

const SSE_IS_GONE: &str = "The sse transport is deprecated and is not served. Streamable HTTP at /mcp replaces it.";
const HTTP_IS_OURS: &str =
    "The daemon serves the http transport itself, at /mcp, so nothing needs to run this command.";

pub fn check(transport: &Transport, arguments: &[OsString], setup: &mut Setup) -> Result<(), String> {
    let (opening, host, port) = match transport.mode.as_str() {
        "stdio" | "http" | "sse" if setup.channel == Channel::Http => return Ok(()),
        "stdio" => {
            if *transport != Transport::default() {
                setup.warn("the transport's hosts, ports and origins have no effect on stdio".to_owned());
            }
            return Ok(());
        }
        "http" => (HTTP_IS_OURS, &transport.http_host, transport.http_port),
        "sse" => (SSE_IS_GONE, &transport.sse_host, transport.sse_port),
        other => return Err(format!("the transport must be stdio or http, not {other:.40?}")),
    };
    let loopback = host.parse::<IpAddr>().ok().filter(IpAddr::is_loopback);
    if loopback.is_none() && !host.eq_ignore_ascii_case("localhost") {
        setup.warn(format!("only this machine is served, not {host}; reach it from another with ssh -L"));
    }
    if !transport.allowed_origins.is_empty() {
        setup.warn("the allowed origins have no effect: a page from any other origin is refused".to_owned());
    }
    for name in [ALLOW_VARIABLE, "SHELL_BUILD_PRESET", "INCLUDED_SHELLS"] {
        if setup.variables.get(name).is_some() {
            setup.warn(format!("{name} does not reach an HTTP session; pass --allow or --shell to this command"));
        }
    }
    let address = SocketAddr::new(loopback.unwrap_or(Ipv4Addr::LOCALHOST.into()), port as u16);
    let (settings, token) = (setup.places.settings_file(), setup.places.token());
    let steps = format!(
        "{opening}\n\
         1. Put this in {}:\n     [http]\n     mcp = true\n     address = \"{address}\"\n\
         2. Run `shellkeep stop`, then `shellkeep serve --detach`; or `shellkeep install service`, to keep it up.\n\
         3. Give the client this URL, which carries your flags:\n     http://{address}/mcp?{}\n\
         4. Have it send `Authorization: Bearer TOKEN`, with the token from {}",
        settings.display(),
        query(arguments, setup)?,
        token.display(),
    );
    Err(setup.warnings.iter().fold(steps, |text, warning| format!("{text}\nNote: {warning}")))
}

fn query(arguments: &[OsString], setup: &Setup) -> Result<String, String> {
    let arguments: Vec<_> = arguments.iter().map(|argument| argument.to_string_lossy()).collect();
    let words = ["--compat", "wcli0"].into_iter().chain(arguments.iter().map(AsRef::as_ref));
    let flags = shlex::try_join(words).map_err(|error| error.to_string())?;
    let pairs = [("session", "wcli0"), ("cwd", &setup.cwd.to_string_lossy()), ("flags", &flags)];
    Ok(form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish())
}
