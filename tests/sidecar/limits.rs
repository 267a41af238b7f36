//! Input far past each limit in `docs/limits.md`, with the system capping memory and processor time.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Command, Stdio};

use elbow::engine::{Engine, Identity};
use elbow::model::ledger::{Declare, TellWhenFree};
use serde_json::json;

use super::support::Run;
use super::support::client::{Client, codes};
use super::*;

const MEMORY_MIB: u64 = 256;
/// Room for an unoptimised build.
const PROCESSOR_SECONDS: u64 = 15;

/// An allocation past the cap fails, and a process past its time is killed.
fn capped(at: &Worktree, args: &[&str]) -> Command {
    let script = format!("ulimit -d {} && ulimit -t {PROCESSOR_SECONDS} && exec \"$@\"", MEMORY_MIB << 10);
    let mut command = at.command("sh");
    command.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_elbow")]).args(args);
    // Each thread's stack counts as memory.
    command.env("RAYON_NUM_THREADS", "2").env("ELBOW_HOOK_TIMEOUT", "60s");
    command
}

fn run(at: &Worktree, args: &[&str], mut input: impl Read + Send) -> Run {
    let mut command = capped(at, args);
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || io::copy(&mut input, &mut stdin));
        child.wait_with_output().unwrap().into()
    })
}

#[track_caller]
fn answer(at: &Worktree, exit: i32, args: &[&str]) -> Value {
    let run = run(at, &[args, &["--json"]].concat(), io::empty());
    assert_eq!(run.code, exit, "{}: {:.400} {:.400}", args[0], run.stdout, run.stderr);
    serde_json::from_str(&run.stdout).unwrap()
}

#[track_caller]
fn assert_refused(at: &Worktree, args: &[&str], limit: &str) {
    let error = answer(at, 2, args)["error"].to_string();
    assert!(error.contains("LIMIT_EXCEEDED") && error.contains(limit), "no {limit:?} in {error:.400}");
}

#[track_caller]
fn hook(at: &Worktree, event: &str, tool: &str, input: Value) -> String {
    let payload =
        json!({ "hook_event_name": event, "session_id": "s", "tool_name": tool, "tool_input": input });
    let run = run(at, &["hook", "claude"], payload.to_string().as_bytes());
    assert_eq!(run.code, 0, "{run:?}");
    run.stdout
}

fn editor(at: &Worktree) -> Client {
    Client::of_server(capped(at, &["lsp"]), at, json!({}))
}

/// Sends each request to one MCP server. Returns the answers, and what it logged.
fn mcp(at: &Worktree, requests: Vec<Box<dyn Read>>) -> (Vec<Value>, String) {
    let mut command = capped(at, &["mcp"]);
    let mut server =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = server.stdin.take().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let client = json!({ "name": "test", "version": "1" });
    let start = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let exchange = |mut request: Box<dyn Read>| {
        io::copy(&mut request, &mut stdin).and_then(|_| writeln!(stdin)).unwrap();
        serde_json::from_str(&lines.next().expect("the server is running").unwrap()).unwrap()
    };
    let answers: Vec<_> = [request("initialize", start)].into_iter().chain(requests).map(exchange).collect();
    drop(stdin);
    (answers[1..].to_vec(), Run::from(server.wait_with_output().unwrap()).stderr)
}

fn request(method: &str, params: Value) -> Box<dyn Read> {
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
    Box::new(io::Cursor::new(request.to_string()))
}

fn tool(at: &Worktree, name: &str, arguments: Value) -> String {
    let (answers, _) = mcp(at, vec![request("tools/call", json!({ "name": name, "arguments": arguments }))]);
    text(&answers[0]["result"]["content"][0]["text"]).to_owned()
}

#[track_caller]
fn assert_says(said: &str, part: &str) {
    assert!(said.contains(part), "no {part:?} in {said:.400}");
}

/// Grows a file to 64 GiB that take no room on disk.
fn make_huge(at: &Worktree, path: &str) {
    File::options().create(true).append(true).open(at.root.join(path)).unwrap().set_len(64 << 30).unwrap();
}

fn import(at: &Worktree, stream: &str) {
    let mut git = at.command("git").args(["fast-import", "--quiet"]).stdin(Stdio::piped()).spawn().unwrap();
    git.stdin.take().unwrap().write_all(stream.as_bytes()).unwrap();
    assert!(git.wait().unwrap().success());
}

/// The start of a commit in the language of `git fast-import`.
fn commit(branch: &str) -> String {
    let now = elbow::model::Time::now().0 / 1_000;
    format!("commit refs/heads/{branch}\ncommitter bo <bo@example.com> {now} +0000\ndata 0\n")
}

#[test]
fn a_huge_file_is_unchecked_where_two_lanes_changed_it_and_can_still_be_locked() {
    let (_sandbox, me, ana) = shop();
    make_huge(&me, "cart.py");
    make_huge(&me, "untracked.log");
    assert_eq!(answer(&me, 0, &["check"])["findings"], json!([]));
    assert_refused(&me, &["symbols", "cart.py"], "16 MiB");
    answer(&me, 0, &["lock", "untracked.log"]);

    ana.edit("cart.py", "return 0", "return 5");
    for worktree in [&me, &ana] {
        assert_has(&answer(worktree, 2, &["check"])["findings"][0]["message"], "16 MiB");
        assert_says(&hook(worktree, "PostToolUse", "Read", json!({ "file_path": "cart.py" })), "unchecked");
        assert_says(&tool(worktree, "check", json!({})), "16 MiB");
    }
    assert_has(&editor(&ana).open("cart.py")[0]["message"], "16 MiB");
    let status = answer(&ana, 2, &["status"]);
    assert_has(&status["notCompared"][0]["message"], "16 MiB");
    assert_eq!(status["lanes"][0]["canLand"], false);
}

#[test]
fn a_file_too_large_to_parse_is_compared_by_lines_and_unchecked_once_someone_is_there() {
    for (padding, limit) in
        [(format!("# {}\n", "x".repeat(100)).repeat(100_000), "4 MiB"), ("#".repeat(3 << 20), "64 KiB")]
    {
        let (_sandbox, me, ana) = shop();
        me.write("cart.py", CART.replace("return 0", "return 6") + &padding);
        assert_refused(&me, &["symbols", "cart.py"], limit);
        assert_eq!(answer(&me, 0, &["check"])["findings"], json!([]));
        ana.json(0, &["lock", "cart.py:total"]);
        assert_has(&answer(&me, 2, &["check"])["findings"][0]["message"], limit);
        assert_eq!(codes(&editor(&me).open("cart.py")), ["unchecked", "locked"]);
        ana.edit("cart.py", "return 0", "return 5");
        assert!(codes(answer(&me, 2, &["check"])["findings"].as_array().unwrap()).contains(&"will-conflict"));
    }
}

#[test]
fn definitions_nested_too_deep_belong_to_the_enclosing_symbol() {
    let (_sandbox, me, _) = shop();
    me.write("deep.rs", "mod m {\n".repeat(20_000) + &"}\n".repeat(20_000));
    assert_eq!(answer(&me, 0, &["symbols", "deep.rs"])["symbols"].as_array().unwrap().len(), 32);
}

#[test]
fn long_arguments_are_refused_and_nothing_is_stored() {
    let (_sandbox, me, _) = shop();
    // Linux allows one argument 128 KiB.
    let (long, path) = ("x".repeat(120_000), "a/".repeat(60_000));
    let (symbol, item) = (format!("cart.py:{long}"), format!("env:{long}"));
    let files: Vec<_> = (0..20_000).map(|number| format!("{number}.py")).collect();
    let files: Vec<_> = files.iter().map(String::as_str).collect();
    for (args, limit) in [
        (&["lock", "--new", &path][..], "4096 bytes"),
        (&["check", &path], "4096 bytes"),
        (&["lock", "--new", &symbol], "1024 bytes"),
        (&["contract", "add", &item, "--side", "relies"], "1024 bytes"),
        (&["lock", "cart.py", "--as", &long[..4_000]], "64 characters"),
        (&["name", &long], "64 characters"),
        (&["declare", "-d", &long], "8000 characters"),
        (&["lock", "cart.py", "--reason", &long], "8000 characters"),
        (&["release", "--all", "--summary", &long], "8000 characters"),
        (&["say", &long], "8000 characters"),
        (&["contract", "add", "env:A", "--side", "provides", "--shape", &long], "8000 characters"),
        (&[&["lock", "--new"], &files[..]].concat(), "1000 symbols"),
        (&[&["declare", "-d", "All", "--files"], &files[..]].concat(), "1000 files"),
        (
            &[&["contract", "add", "env:A", "--side", "relies", "--mention"], &files[..]].concat(),
            "1000 mentions",
        ),
        (&["lock", "cart.py", "--ttl", "1000000h"], "24 h"),
    ] {
        assert_refused(&me, args, limit);
    }
    assert_eq!(answer(&me, 0, &["log"])["entries"], json!([]));
}

#[test]
fn long_arguments_of_a_tool_are_refused() {
    let (_sandbox, me, _) = shop();
    let (long, path) = ("x".repeat(8 << 20), "a/".repeat(2 << 20));
    let symbols: Vec<_> = (0..200_000).map(|number| format!("cart.py:f{number}")).collect();
    let items: Vec<_> =
        symbols[..50_000].iter().map(|name| json!({ "name": name, "side": "relies" })).collect();
    for (name, arguments, limit) in [
        ("say", json!({ "text": long }), "8000 characters"),
        ("check", json!({ "paths": [path] }), "4096 bytes"),
        ("check", json!({ "paths": [me.root.join(&path)] }), "4096 bytes"),
        ("lock", json!({ "symbols": symbols, "new": true }), "1000 symbols"),
        ("contract", json!({ "action": "add", "items": items }), "1000 items"),
    ] {
        assert_says(&tool(&me, name, arguments), limit);
    }
}

#[test]
fn a_full_queue_refuses_one_more_waiter_and_a_long_log_comes_in_pages() {
    let (_sandbox, me, ana) = shop();
    ana.json(0, &["lock", "cart.py"]);
    let actor =
        |number| Engine::open(&me.root, Identity { name: Some(format!("w{number}")), agent: None }).unwrap();
    for actor in (0..256).map(actor) {
        actor.ask(Declare { description: "Wait".to_owned(), ..Declare::default() }).unwrap();
    }
    for actor in (0..256).map(actor) {
        actor.ask(TellWhenFree("cart.py".parse().unwrap())).unwrap();
    }
    assert_refused(&me, &["lock", "cart.py", "--wait"], "256 waiters");
    assert_eq!(answer(&me, 0, &["log", "-n", "4000000000"])["entries"].as_array().unwrap().len(), 200);
}

#[test]
fn a_branch_too_far_from_the_trunk_is_named_and_not_compared() {
    let (_sandbox, me, _) = shop();
    import(&me, &(commit("far") + "from refs/heads/main\nD cart.py\n" + &commit("far").repeat(30_000)));
    assert_says(&answer(&me, 0, &["status"])["notCompared"].to_string(), "more than 10000 commits");
}

#[test]
fn among_too_many_moved_files_a_rename_is_found_by_its_name() {
    let sandbox = Sandbox::new(&[("cart.py", CART)]);
    let file = |path: &str, text: &str| format!("M 644 inline {path}\ndata {}\n{text}\n", text.len());
    let many = |folder: &str| -> String {
        let each = |number| {
            file(&format!("{folder}/{}/{folder}{number}", number % 100), &format!("{folder}{number}\n"))
        };
        (0..12_000).map(each).collect()
    };
    let moved = file("shop/cart.py", &CART.replace("return 0", "return 5"));
    let trunk = commit("main") + "from refs/heads/main^0\n" + &many("old");
    let branch = commit("bo") + "from refs/heads/main\nD old\nD cart.py\n" + &moved + &many("new");
    import(&sandbox.main, &(trunk + &branch));
    sandbox.main.edit("cart.py", "return 2", "return 3");
    assert_eq!(
        brief(answer(&sandbox.main, 0, &["check", "cart.py"])["findings"].as_array().unwrap()),
        ["hint in-progress cart.py:Cart.ship bo"]
    );
}

#[test]
fn huge_settings_are_refused() {
    let (_sandbox, me, _) = shop();
    make_huge(&me, ".elbow.toml");
    assert_refused(&me, &["status"], "256 KiB");
    assert_has(&editor(&me).open("cart.py")[0]["message"], "256 KiB");
}

#[test]
fn an_endless_token_is_refused() {
    let (_sandbox, me, _) = shop();
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    let run = run(&me, &["join", &format!("http://{}", server.local_addr().unwrap())], io::repeat(b'x'));
    assert_eq!(run.code, 2, "{run:?}");
    assert_says(&run.stderr, "1024 bytes");
}

#[test]
fn a_huge_lsp_message_is_refused_before_its_end_and_the_next_is_read() {
    let (_sandbox, me, _) = shop();
    let (mut editor, mebibyte) = (editor(&me), "x".repeat(1 << 20));
    editor.open_text("large.log", &mebibyte.repeat(20));
    assert_has(&editor.expect("large.log", &["unchecked"])[0]["message"], "16 MiB");

    let document = format!(r#"{{"uri":"{}","text":"{mebibyte}"#, editor.uri("huge.log"));
    let start = format!(r#"{{"method":"textDocument/didOpen","params":{{"textDocument":{document}"#);
    editor.send_raw(format!("Content-Length: {}\r\n\r\n{start}", start.len() + (1 << 30)).as_bytes());
    assert_has(&editor.error()["message"], "64 MiB");
    assert_has(&editor.expect("huge.log", &["unchecked"])[0]["message"], "16 MiB");
    (0..1 << 10).for_each(|_| editor.send_raw(mebibyte.as_bytes()));

    (0..512).for_each(|_| editor.send_raw(mebibyte.as_bytes()));
    assert_has(&editor.error()["message"], "Content-Length");
    assert_eq!(editor.open("cart.py").len(), 0);

    editor.send_raw(format!("Content-Length: {}\r\n\r\n{start}", u64::MAX).as_bytes());
    editor.take("a refusal", |message| message["error"].to_string().contains("64 MiB"));
}

#[test]
fn a_hook_with_endless_input_lets_the_edit_through_and_says_why() {
    let (_sandbox, me, _) = shop();
    let run = run(&me, &["hook", "claude"], io::repeat(b' '));
    assert_eq!((run.code, run.stdout.as_str()), (0, ""));
    assert_says(&run.stderr, "64 MiB");
}

#[test]
fn a_huge_mcp_message_is_refused_and_the_next_is_read() {
    let (_sandbox, me, _) = shop();
    let start = br#"{"jsonrpc":"2.0","id":7,"method":"tools/call","params":{"name":""#;
    let huge = start.chain(io::repeat(b'x').take((MEMORY_MIB + 16) << 20));
    let (answers, log) = mcp(&me, vec![Box::new(huge), request("tools/call", json!({ "name": "status" }))]);
    assert_eq!((&answers[0]["id"], &answers[0]["error"]["code"]), (&json!(7), &json!(-32600)));
    assert_says(&log, "16777216");
    assert_has(&answers[1]["result"]["content"][0]["text"], "Lanes:");
}

#[test]
fn what_an_agent_is_told_is_cut_and_the_rest_is_counted() {
    let code =
        |value| (0..2_000).map(|it| format!("def f{it}():\n    return {value}\n\n\n")).collect::<String>();
    let (_sandbox, me, ana) = shop_with(&[("cart.py", CART), ("many.py", &code(0))]);
    ana.write("many.py", code(1));
    let told = hook(&me, "PostToolUse", "Read", json!({ "file_path": "many.py" }));
    assert_says(&told, "ana [in-progress] f0, f1, f10 +1997");
    assert!(told.len() < 400, "{told}");

    let diff = tool(&me, "diff", json!({ "lane": "ana" }));
    assert_says(&diff, "more lines. Ask for less.");
    let symbols: Vec<_> = (0..1_000).map(|it| format!("cart.py:{}{it}", "g".repeat(200))).collect();
    let locked = tool(&me, "lock", json!({ "symbols": symbols, "new": true }));
    assert_says(&locked, "Locked cart.py:");
    assert!(diff.len().max(locked.len()) < 41_000, "{} and {} bytes", diff.len(), locked.len());
}
