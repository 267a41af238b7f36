//! Keys of data files and other literals between clones, of which a server gets only keyed hashes.

use crate::team::*;

#[test]
fn clones_find_one_key_and_one_number_twice_and_name_a_conflict_without_sending_a_key() {
    let team = Team::new();
    let text = "name: fern\nlight: shade\nwater: often\nsoil: peat\nvault:\n  secret_old: 1\n";
    team.sandbox.main.write("fern.yaml", text);
    team.sandbox.main.commit("Add a fern");
    let (ana, bo) = (team.member("ana"), team.member("bo"));
    for (clone, before, name) in [(&ana, "light:", "ana"), (&bo, "soil:", "bo")] {
        clone.write(
            "fern.yaml",
            text.replace(before, &format!("secret_new: {name}\n{before}"))
                .replace("old: 1", &format!("old: {name}")),
        );
        clone.write(&format!("db/V2__{name}.sql"), "SELECT 1;\n");
    }
    ana.elbow(&["check"]);
    let found = bo.json(1, &["check"]);
    let warnings = found["findings"].as_array().unwrap().iter().filter(|it| it["severity"] == "warning");
    let mut warnings: Vec<_> =
        warnings.map(|it| format!("{} {}", it["code"], it["symbol"]).replace('"', "")).collect();
    warnings.sort();
    let expected = [
        "defined-twice db/V2__bo.sql",
        "defined-twice fern.yaml:secret_new",
        "will-conflict fern.yaml:vault.secret_old",
    ];
    assert_eq!(warnings, expected);

    let sent = ana.elbow(&["shared", "--json"]).stdout;
    assert!(sent.contains("additions") && !sent.contains("secret_"), "{sent}");
}
