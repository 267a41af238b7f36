//! The part of GitHub's GraphQL API and GitLab's REST API that lists requests, 100 to a page at most.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value, json};

#[derive(Clone, Default)]
pub struct Request {
    pub number: u64,
    pub title: String,
    pub branch: String,
    pub base: String,
    pub tip: String,
    pub is_from_fork: bool,
    /// As GitLab spells it.
    pub state: &'static str,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Mood {
    #[default]
    Answers,
    RateLimits,
    Hangs,
}

#[derive(Default)]
pub struct State {
    pub requests: Vec<Request>,
    pub mood: Mood,
}

pub struct StandIn {
    pub address: SocketAddr,
    pub state: Arc<Mutex<State>>,
}

impl Request {
    pub fn new(number: u64, title: &str, branch: &str, tip: &str) -> Self {
        let (title, branch, tip) = (title.into(), branch.into(), tip.into());
        Self { number, title, branch, base: "main".into(), tip, is_from_fork: false, state: "opened" }
    }

    pub fn in_fork(self) -> Self {
        Self { is_from_fork: true, ..self }
    }

    fn on_github(&self) -> Value {
        json!({
            "number": self.number, "title": self.title, "baseRefName": self.base, "headRefName": self.branch,
            "url": format!("http://github.localhost/acme/shop/pull/{}", self.number),
            "headRefOid": self.tip, "isCrossRepository": self.is_from_fork,
        })
    }

    fn on_gitlab(&self) -> Value {
        json!({
            "id": self.number + 5_000, "iid": self.number, "title": self.title, "state": self.state, "sha": self.tip,
            "web_url": format!("http://gitlab.localhost/acme/shop/-/merge_requests/{}", self.number),
            "target_branch": self.base, "source_branch": self.branch,
            "target_project_id": 1, "source_project_id": 1 + u8::from(self.is_from_fork),
        })
    }
}

impl StandIn {
    pub fn start() -> Self {
        let (listener, state) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<State>>::default());
        let stand_in = Self { address: listener.local_addr().unwrap(), state: state.clone() };
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = state.clone();
                std::thread::spawn(move || answer(&stream, &state));
            }
        });
        stand_in
    }

    pub fn open(&self, request: Request) {
        self.state.lock().requests.push(request);
    }

    pub fn close(&self, number: u64) {
        self.state.lock().requests.iter_mut().find(|it| it.number == number).unwrap().state = "closed";
    }
}

fn answer(mut stream: &TcpStream, state: &Mutex<State>) -> Option<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let length = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).ok()?;
    let target = head.first()?.split(' ').nth(1)?;
    let (mut requests, mood) = {
        let state = state.lock();
        (state.requests.clone(), state.mood)
    };
    requests.sort_by_key(|request| std::cmp::Reverse(request.number));

    let (status, answer) = match mood {
        Mood::Hangs => return reader.read_to_end(&mut body).ok().map(drop),
        Mood::RateLimits => ("403 Forbidden", json!({ "message": "API rate limit exceeded" })),
        Mood::Answers if String::from_utf8_lossy(&body).contains("viewer") => {
            ("200 OK", json!({ "data": { "viewer": { "login": "me" } } }))
        }
        Mood::Answers if target.ends_with("/graphql") => {
            let variables = &serde_json::from_slice::<Value>(&body).ok()?["variables"];
            assert_eq!((&variables["owner"], &variables["repo"]), (&json!("acme"), &json!("shop")));
            let spelt = |it: &Request| json!(it.state.replace("opened", "open").to_uppercase());
            requests.retain(|it| variables["state"].as_array().unwrap().contains(&spelt(it)));
            let start = variables["endCursor"].as_str().map_or(0, |cursor| cursor.parse().unwrap());
            let end = requests.len().min(start + 100.min(variables["limit"].as_u64()? as usize));
            let page = json!({
                "totalCount": requests.len(),
                "nodes": Vec::from_iter(requests[start..end].iter().map(Request::on_github)),
                "pageInfo": { "hasNextPage": end < requests.len(), "endCursor": end.to_string() },
            });
            ("200 OK", json!({ "data": { "repository": { "pullRequests": page } } }))
        }
        Mood::Answers if target.contains("/projects/acme%2Fshop/merge_requests?") => {
            requests.retain(|it| target.contains(&format!("state={}", it.state)));
            let number = |key: &str| {
                target.split(['?', '&']).find_map(|it| it.strip_prefix(key)?.parse::<usize>().ok())
            };
            let page =
                requests.chunks(number("per_page=")?.min(100)).nth(number("page=")? - 1).unwrap_or_default();
            ("200 OK", page.iter().map(Request::on_gitlab).collect())
        }
        // The clients try a token on these as they log in.
        Mood::Answers if target.ends_with("/api/v4/user") || target.ends_with(".localhost/") => {
            ("200 OK", json!({ "id": 1, "username": "me" }))
        }
        Mood::Answers => ("404 Not Found", json!({ "message": format!("the stand-in has no {target}") })),
    };
    let answer = answer.to_string();
    let headers =
        format!("Content-Type: application/json\r\nConnection: close\r\nContent-Length: {}", answer.len());
    write!(stream, "HTTP/1.1 {status}\r\n{headers}\r\n\r\n{answer}").ok()
}
