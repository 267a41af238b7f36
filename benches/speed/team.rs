//! The commands again, in a clone that has joined a team server on this machine.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::commands;
use crate::peers::Peers;
use crate::scene::Scene;
use crate::timing::time;

pub fn joined(scene: &Scene) {
    println!("\nJoined to a team");
    let (me, database) = (scene.me(), scene.sandbox.root.join("team.db"));
    let database = ["--database", database.to_str().unwrap()];
    let created = me.json(0, &[&["token", "create", "one", "--space", "bench"], &database[..]].concat());
    let mut serve = me.elbow_command(&["serve", "--listen", "127.0.0.1:0", "--rate", "1000000"]);
    let mut server = serve.args(database).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let said = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let url = &said[said.find("http://").unwrap()..];
    time(me.elbow_command(&["join", url]).env("ELBOW_TOKEN", created["token"].as_str().unwrap()), &[0]);

    commands::locks(scene, &Peers::default());
    commands::checks(scene, &Peers::default());

    me.json(0, &["leave"]);
    server.kill().and_then(|()| server.wait()).unwrap();
}
