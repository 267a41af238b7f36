//! An editor that stays open while its clone joins a team, or the team's server is away.

use serde_json::json;

use crate::support::client::Client;
use crate::team::{Team, join};

#[test]
fn an_absent_server_is_one_unchecked_that_clears_and_no_pop_up() {
    let mut team = Team::new();
    let ana = team.member("ana");
    let mut editor = Client::with_plugin(&ana);
    editor.open("cart.py");
    editor.status("");
    team.server.kill();
    editor.expect("cart.py", &["unchecked"]);
    assert!(editor.open_text("other.py", "").is_empty(), "one file says it for all");
    editor.close("cart.py");
    editor.expect("cart.py", &[]);
    editor.expect("other.py", &["unchecked"]);
    editor.status("unchecked");
    team.server = team.serve(team.server.address());
    editor.status("");
    assert!(!json!(editor.received).to_string().contains("window/showMessage"), "{:#?}", editor.received);
}

#[test]
fn the_first_message_after_joining_is_shown() {
    let team = Team::new();
    let (ana, bo) = (team.clone_as("ana"), team.member("bo"));
    ana.json(0, &["declare", "-d", "Postage"]);
    let mut editor = Client::start(&ana);
    for text in ["One", "Two"] {
        ana.json(0, &["--as", "fixer", "say", "--to", "ana", text]);
        editor.told(text);
    }
    assert_eq!(join(&ana, &team.token("ana", "shop"), &[&team.server.url]).code, 0);
    ana.json(0, &["declare", "-d", "Postage"]);
    bo.json(0, &["say", "--to", "ana", "Welcome"]);
    editor.told("Welcome");
}
