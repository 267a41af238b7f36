//! The least HTTP client, the same for every server, so that it leaves them the processor.

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};

pub struct Connection<S> {
    socket: BufReader<S>,
    headers: String,
    line: String,
}

impl<S: AsyncRead + AsyncWrite + Unpin> Connection<S> {
    /// `headers` are whole lines.
    pub fn new(socket: S, headers: String) -> Self {
        Self { socket: BufReader::new(socket), headers, line: String::new() }
    }

    /// Panics unless the answer is a plain success.
    pub async fn post(&mut self, path: &str, json: &str) -> String {
        let rest = format!("content-type: application/json\r\ncontent-length: {}\r\n\r\n{json}", json.len());
        self.send("POST", path, &rest).await;
        let mut length = 0;
        while let Some((name, value)) = self.next_line().await.split_once(": ") {
            if name.eq_ignore_ascii_case("content-length") {
                length = value.trim().parse().expect("a length");
            }
        }
        let mut body = vec![0; length];
        self.socket.read_exact(&mut body).await.expect("a body");
        let body = String::from_utf8(body).expect("text");
        assert!(!body.contains("\"error\"") && !body.contains("\"warnings\":[\""), "{body}");
        body
    }

    /// Returns after the stream's first event.
    pub async fn follow(&mut self, path: &str) {
        self.send("GET", path, "\r\n").await;
        self.next_cursor().await;
    }

    pub async fn next_cursor(&mut self) -> u64 {
        while !self.next_line().await.starts_with("data:") {}
        cursor_in(&self.line)
    }

    async fn send(&mut self, method: &str, path: &str, rest: &str) {
        let request = format!("{method} {path} HTTP/1.1\r\nhost: localhost\r\n{}{rest}", self.headers);
        self.socket.write_all(request.as_bytes()).await.expect("the server");
        assert!(self.next_line().await.contains(" 200 "), "{}", self.line);
    }

    async fn next_line(&mut self) -> &str {
        self.line.clear();
        assert!(self.socket.read_line(&mut self.line).await.expect("the server") > 0, "it hung up");
        &self.line
    }
}

pub fn cursor_in(json: &str) -> u64 {
    let digits = json.split_once("\"cursor\":").and_then(|(_, rest)| rest.split(',').next());
    digits.and_then(|digits| digits.parse().ok()).expect("a cursor")
}
