//! Which process is at the other end of a loopback connection. Only Linux's /proc tells.

use std::fs;
use std::net::{IpAddr, SocketAddr};
use std::path::Path;

use super::table;

const INODE: usize = 9;

/// Whether a process below one of `keepers` may have connected from `client` to `server`. One that has closed its end
/// already cannot be traced, and so may be anyone.
pub fn may_connect_from_below(keepers: &[u32], client: SocketAddr, server: SocketAddr) -> bool {
    let Some(inode) = client_inode(client, server) else { return false };
    let socket = format!("socket:[{inode}]");
    let holds = |process: u32| {
        let mut open = fs::read_dir(format!("/proc/{process}/fd")).into_iter().flatten().flatten();
        open.any(|file| fs::read_link(file.path()).is_ok_and(|target| target == Path::new(&socket)))
    };
    inode == 0 || table::descendants_of(keepers).into_iter().any(holds)
}

fn client_inode(client: SocketAddr, server: SocketAddr) -> Option<u64> {
    // An IPv6 socket can reach an IPv4 address, and is listed with the others of its kind.
    let as_v6 = |end: SocketAddr| match end.ip() {
        IpAddr::V4(ip) => (ip.to_ipv6_mapped(), end.port()).into(),
        IpAddr::V6(_) => end,
    };
    [("tcp", [client, server]), ("tcp6", [client, server].map(as_v6))].into_iter().find_map(|(kind, ends)| {
        let (table, ends) = (fs::read_to_string(format!("/proc/net/{kind}")).ok()?, ends.map(as_listed).join(" "));
        table.lines().find(|row| row.contains(&ends))?.split_whitespace().nth(INODE)?.parse().ok()
    })
}

/// The kernel prints an address as 32-bit words in the machine's byte order.
fn as_listed(end: SocketAddr) -> String {
    let octets = match end.ip() {
        IpAddr::V4(ip) => ip.octets().to_vec(),
        IpAddr::V6(ip) => ip.octets().to_vec(),
    };
    let words = octets.as_chunks().0.iter().map(|&word| format!("{:08X}", u32::from_ne_bytes(word)));
    format!("{}:{:04X}", words.collect::<String>(), end.port())
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::net::{Ipv4Addr, TcpListener, TcpStream};

    use super::*;

    #[test]
    fn a_connection_is_traced_until_its_client_closes_it() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = listener.local_addr().unwrap();
        let mapped = TcpStream::connect((Ipv4Addr::LOCALHOST.to_ipv6_mapped(), server.port()));
        // A kernel may have no IPv6.
        for stream in mapped.into_iter().chain([TcpStream::connect(server).unwrap()]) {
            let (_accepted, client) = listener.accept().unwrap();
            assert!(may_connect_from_below(&[std::os::unix::process::parent_id()], client, server));
            assert!(!may_connect_from_below(&[], client, server));
            drop(stream);
            // Another test's child holds a copy between its fork and its exec.
            assert!((0..10_000).any(|_| may_connect_from_below(&[], client, server)));
        }
    }
}
