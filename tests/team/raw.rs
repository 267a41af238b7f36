//! HTTP by hand, for what a well-behaved client or server never says.

use std::io::{BufRead, BufReader, Lines, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;
use std::time::Duration;

use serde_json::Value;

use crate::support::served::Served;

/// The status and the body. `headers` are whole lines.
pub fn get(server: &Served, path: &str, headers: &str) -> (u16, String) {
    send(server, &format!("GET {path} HTTP/1.1\r\nhost: x\r\n{headers}\r\n"))
}

pub fn post(server: &Served, headers: &str, body: &str) -> (u16, String) {
    let length = body.len();
    send(
        server,
        &format!("POST /v1/requests HTTP/1.1\r\nhost: x\r\ncontent-length: {length}\r\n{headers}\r\n{body}"),
    )
}

pub fn send(server: &Served, request: &str) -> (u16, String) {
    let response = exchange(server.address(), request);
    (response[9..12].parse().unwrap(), response.split_once("\r\n\r\n").unwrap().1.to_owned())
}

pub fn bearer(token: &str) -> String {
    format!("authorization: Bearer {token}\r\n")
}

pub fn exchange(address: &str, request: &str) -> String {
    read_message(&mut opened(address, request)).unwrap()
}

fn opened(address: &str, request: &str) -> TcpStream {
    let mut socket = TcpStream::connect(address).unwrap();
    socket.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
    socket.write_all(request.as_bytes()).unwrap();
    socket
}

/// One request or response.
pub fn read_message(socket: &mut impl Read) -> Option<String> {
    let mut message = Vec::new();
    while !message.ends_with(b"\r\n\r\n") {
        let mut byte = [0];
        socket.read_exact(&mut byte).ok()?;
        message.extend(byte);
    }
    let mut message = String::from_utf8(message).ok()?;
    let length = message.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    socket.take(length.unwrap_or(0)).read_to_string(&mut message).ok()?;
    Some(message)
}

/// Hands each connection in turn to `serve`, and returns the URL.
pub fn mock(serve: impl FnMut(TcpStream) + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || listener.incoming().flatten().for_each(serve));
    url
}

/// The stream of changes.
pub struct Events(Lines<BufReader<TcpStream>>);

impl Events {
    pub fn open(server: &Served, token: &str, after: u64) -> Self {
        // HTTP/1.0 has no chunks.
        let mut socket = opened(
            server.address(),
            &format!("GET /v1/changes?after={after} HTTP/1.0\r\n{}\r\n", bearer(token)),
        );
        assert!(read_message(&mut socket).unwrap().contains(" 200 "));
        Self(BufReader::new(socket).lines())
    }

    /// Heartbeats would keep a stream that hears nothing going for ever, so only so many events are tried.
    #[track_caller]
    pub fn until(&mut self, text: &str) -> Value {
        self.take(6).find(|event| event.to_string().contains(text)).unwrap()
    }
}

impl Iterator for Events {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        self.0.find_map(|line| Some(serde_json::from_str(line.unwrap().strip_prefix("data:")?).unwrap()))
    }
}
