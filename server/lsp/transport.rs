//! JSON-RPC over standard input and output.
//!
//! The library's own transport ends at the first malformed message and buffers any size, so the
//! frames are read here and only well-formed messages reach the service.

use std::io::{self, BufRead, Read, Write};

use futures_util::{SinkExt, StreamExt};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::mpsc;
use tower::{Service, ServiceExt};
use tower_lsp_server::jsonrpc::{Error, Id, Request, Response};
use tower_lsp_server::{ClientSocket, LanguageServer, LspService};

use crate::model::limits;

enum Message {
    Request(Request),
    Response(Response),
    /// Too large to read. Its start may have said which document it is about.
    Oversized {
        uri: Option<String>,
        unread: u64,
    },
    /// With the answer that it gets.
    Malformed(Response),
}

/// Returns when the editor says `exit` or goes away. It is `false` after an `exit` with no `shutdown`.
pub async fn serve(
    mut service: LspService<impl LanguageServer>,
    socket: ClientSocket,
    too_large: impl Fn(&str),
) -> bool {
    let (mut to_client, mut from_client) = socket.split();
    tokio::spawn(async move {
        while let Some(request) = to_client.next().await {
            write(&request);
        }
    });

    let (sender, mut messages) = mpsc::channel(64);
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Ok(message) = read(&mut input) {
            // The refusal goes out first, since the rest of the message may never end.
            let unread = if let Message::Oversized { unread, .. } = message { unread } else { 0 };
            if sender.blocking_send(message).is_err() {
                break;
            }
            let _ = io::copy(&mut input.by_ref().take(unread), &mut io::sink());
        }
    });

    let (mut has_shut_down, mut is_orderly) = (false, true);
    while let Some(message) = messages.recv().await {
        match message {
            Message::Request(request) if request.method() == "exit" => {
                is_orderly = has_shut_down;
                break;
            }
            Message::Request(request) => {
                has_shut_down |= request.method() == "shutdown";
                let Ok(service) = service.ready().await else { break };
                let answer = service.call(request);
                // On this single-threaded runtime tasks start in order, which keeps edits in order.
                tokio::spawn(async move {
                    if let Ok(Some(response)) = answer.await {
                        write(&response);
                    }
                });
            }
            Message::Response(response) => drop(from_client.send(response).await),
            Message::Oversized { uri, .. } => {
                uri.inspect(|uri| too_large(uri));
                let message =
                    format!("a message may have at most {} MiB", limits::LSP_MESSAGE_BYTES_MAX >> 20);
                write(&Response::from_error(Id::Null, because(Error::invalid_request(), message)));
            }
            Message::Malformed(response) => write(&response),
        }
    }
    // Lets answers that are ready leave before the process ends.
    tokio::task::yield_now().await;
    is_orderly
}

fn write(message: &impl Serialize) {
    let Ok(body) = serde_json::to_vec(message) else { return };
    let frame = [format!("Content-Length: {}\r\n\r\n", body.len()).as_bytes(), &body].concat();
    let mut output = io::stdout().lock();
    // A closed pipe means that the editor is gone, and the end of input follows.
    let _ = output.write_all(&frame).and_then(|()| output.flush());
}

/// Fails only at the end of input.
fn read(input: &mut impl BufRead) -> io::Result<Message> {
    let refuse =
        |id, error, cause: String| Message::Malformed(Response::from_error(id, because(error, cause)));
    let Some(length) = read_length(input)? else {
        return Ok(refuse(Id::Null, Error::parse_error(), "the header has no valid Content-Length".into()));
    };
    let mut body = Vec::new();
    if length > limits::LSP_MESSAGE_BYTES_MAX {
        input.take(limits::PATH_BYTES_MAX as u64).read_to_end(&mut body)?;
        let uri = first_uri(&String::from_utf8_lossy(&body));
        return Ok(Message::Oversized { uri, unread: length - body.len() as u64 });
    }
    body.resize(length as usize, 0);
    input.read_exact(&mut body)?;

    let mut value: Value = match serde_json::from_slice(&body) {
        Ok(value) => value,
        Err(error) => return Ok(refuse(Id::Null, Error::parse_error(), error.to_string())),
    };
    repair_uris(&mut value);
    let id = value.get("id").and_then(|id| serde_json::from_value(id.clone()).ok()).unwrap_or(Id::Null);
    let message = match value.as_object_mut() {
        Some(fields) if fields.contains_key("method") => {
            // For no parameters clients also send `null` or `{}`, and the library accepts neither.
            if fields["method"] == "shutdown" || fields["method"] == "elbow/overview" {
                fields.remove("params");
            }
            serde_json::from_value(value).map(Message::Request)
        }
        _ => serde_json::from_value(value).map(Message::Response),
    };
    Ok(message.unwrap_or_else(|error| refuse(id, Error::invalid_request(), error.to_string())))
}

/// Reads one header. Junk before it is skipped, so that a wrong length costs only one message.
fn read_length(input: &mut impl BufRead) -> io::Result<Option<u64>> {
    let (mut length, mut started) = (None, false);
    loop {
        let mut line = Vec::new();
        match input.take(limits::LSP_MESSAGE_BYTES_MAX).read_until(b'\n', &mut line)? as u64 {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            limits::LSP_MESSAGE_BYTES_MAX => return Ok(None),
            _ => {}
        }
        let line = String::from_utf8_lossy(&line).to_ascii_lowercase();
        if !line.trim().is_empty() {
            started = true;
            length = line
                .rsplit_once("content-length:")
                .and_then(|(_, value)| value.trim().parse().ok())
                .or(length);
        } else if started {
            return Ok(length);
        }
    }
}

fn because(error: Error, cause: String) -> Error {
    Error { message: format!("{}: {cause}", error.message).into(), ..error }
}

fn first_uri(start: &str) -> Option<String> {
    let (_, rest) = start.split_once("\"uri\"")?;
    let rest = rest.trim_start().strip_prefix(':')?;
    let uri: String = serde_json::Deserializer::from_str(rest).into_iter().next()?.ok()?;
    Some(legal_uri(&uri))
}

/// Some editors leave brackets, spaces and accents raw, which the library's `Uri` rejects.
fn repair_uris(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(repair_uris),
        Value::Object(fields) => {
            for (name, value) in fields {
                match value {
                    Value::String(uri) if name == "uri" || name.ends_with("Uri") => *uri = legal_uri(uri),
                    _ => repair_uris(value),
                }
            }
        }
        _ => {}
    }
}

fn legal_uri(uri: &str) -> String {
    const ILLEGAL: &AsciiSet = &{
        let (mut set, mut rest) = (CONTROLS.add(b' '), br##""#<>?[\]^`{|}"##.as_slice());
        while let [byte, tail @ ..] = rest {
            (set, rest) = (set.add(*byte), tail);
        }
        set
    };
    let is_escape =
        |after: &str| after.as_bytes().get(..2).is_some_and(|hex| hex.iter().all(u8::is_ascii_hexdigit));
    let mut legal = String::with_capacity(uri.len());
    for (index, part) in uri.split('%').enumerate() {
        if index > 0 {
            legal.push_str(if is_escape(part) { "%" } else { "%25" });
        }
        legal.extend(utf8_percent_encode(part, ILLEGAL));
    }
    legal
}
