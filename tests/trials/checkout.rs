//! What the trial's folder holds, and that the user's repository stays as it was.
#![cfg(unix)]

use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use super::*;

/// Every file below `folder` with its mode and content, apart from those under the names in `skipped`.
fn contents(folder: &Path, skipped: &[&str]) -> Vec<(PathBuf, u32, Vec<u8>)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().flatten() {
        let (name, kind) = (PathBuf::from(entry.file_name()), entry.metadata().unwrap());
        if skipped.contains(&name.to_str().unwrap()) {
        } else if kind.is_dir() {
            let inside = contents(&entry.path(), skipped).into_iter();
            files.extend(inside.map(|(path, mode, bytes)| (name.join(path), mode, bytes)));
        } else {
            let target = fs::read_link(entry.path()).map(|it| it.into_os_string().into_encoded_bytes());
            files.push((
                name,
                kind.permissions().mode(),
                target.or_else(|_| fs::read(entry.path())).unwrap(),
            ));
        }
    }
    files.sort();
    files
}

#[test]
fn the_folder_holds_what_git_s_merge_would_and_the_user_s_repository_is_untouched() {
    let attributes = "*.bat eol=crlf\n*.up filter=upper\nNEWS merge=union\n";
    let sandbox = Sandbox::new(&[
        (".gitattributes", attributes),
        (".gitignore", ".env\n"),
        ("NEWS", "start\n"),
        ("tool", "#!/bin/sh\n"),
        ("old", "gone\n"),
        ("swap", "a file\n"),
    ]);
    let main = &sandbox.main;
    main.git(&["config", "filter.upper.smudge", "tr a-z A-Z"]);
    main.git(&["config", "filter.upper.clean", "tr A-Z a-z"]);
    main.git(&["tag", "-am", "One", "v1"]);
    let [a, b] = ["a", "b"].map(|name| sandbox.worktree(name));
    fs::set_permissions(a.root.join("tool"), fs::Permissions::from_mode(0o755)).unwrap();
    symlink("tool", a.root.join("link")).unwrap();
    for (path, text) in
        [("run.bat", "one\r\n"), ("new dir/é.up", "LOUD\n"), (".env", "secret"), ("NEWS", "start\na\n")]
    {
        a.write(path, text);
    }
    b.write("NEWS", "start\nb\n");
    b.commit("News");
    let submodule = format!("160000,{},vendored", main.git(&["rev-parse", "HEAD"]));
    b.git(&["update-index", "--add", "--cacheinfo", &submodule]);
    fs::create_dir(b.root.join("vendored")).unwrap();
    ["old", "swap"].iter().for_each(|path| fs::remove_file(b.root.join(path)).unwrap());
    b.write("swap/inside", "a folder\n");

    let before = contents(&sandbox.root, &["home", "elbow"]);
    let script = r#"git describe | grep ^v1- && git rev-parse HEAD^{tree} > "$HOME/tree" && git branch mess"#;
    let folder = PathBuf::from(attempt(&a, 0, &["--", script])["folder"].as_str().unwrap());
    assert!(contents(&sandbox.root, &["home", "elbow"]) == before, "the trial changed the user's files");

    for (lane, name) in [(&a, "a"), (&b, "b")] {
        lane.commit("All");
        main.git(&["merge", "-q", "--no-edit", name]);
    }
    assert_eq!(contents(&folder, &[".git"]), contents(&main.root, &[".git"]));
    let tree = fs::read_to_string(sandbox.root.join("home/tree")).unwrap();
    assert_eq!(tree.trim(), main.git(&["rev-parse", "HEAD^{tree}"]));
}

#[test]
fn only_changed_files_are_rewritten_and_only_ignored_leftovers_stay() {
    let sandbox = Sandbox::new(&[(".gitignore", "built\n"), ("same", "1\n"), ("edited", "1\n")]);
    let a = sandbox.worktree("a");
    let build = [
        "--setup",
        "echo again >> built",
        "--",
        "test ! -e litter && touch litter && ! grep x edited && echo x >> edited",
    ];
    a.write("work", "1\n");
    let folder = PathBuf::from(attempt(&a, 0, &build)["folder"].as_str().unwrap());
    let modified = |name| folder.join(name).metadata().unwrap().modified().unwrap();
    let (same, work) = (modified("same"), modified("work"));

    a.write("work", "2\n");
    attempt(&a, 0, &build);
    assert_eq!(modified("same"), same);
    // Python would take a file of the same size and second for the one that it has compiled.
    let second = |time: std::time::SystemTime| time.duration_since(std::time::UNIX_EPOCH).unwrap().as_secs();
    assert!(second(modified("work")) > second(work));
    assert_eq!(fs::read_to_string(folder.join("built")).unwrap(), "again\nagain\n");

    attempt(&a, 0, &["--clean"]);
    assert!(!folder.exists());
    attempt(&a, 0, &[&["--again"], &build[..]].concat());
}

#[test]
fn a_spoiled_link_never_leads_to_the_user_s_file() {
    let project = Project::new(&[]);
    let a = project.lane("a");
    a.edit("app.sh", "fee=3", "fee=4");
    symlink(a.root.join("app.sh"), a.root.join("linked.sh")).unwrap();
    trial(&a, 0, &[]);
    assert!(a.read("app.sh").contains("fee=4"));
}

#[test]
fn the_first_trial_leaves_the_files_as_its_last_build_saw_them() {
    let project = Project::new(&[]);
    let a = project.lane("a");
    a.edit("app.sh", "fee=3", "fee=4");
    let first = attempt(&a, 0, &["--", r#"touch -r app.sh "$HOME/built"; sh check"#]);
    let modified = |file: PathBuf| file.metadata().unwrap().modified().unwrap();
    let source = Path::new(first["folder"].as_str().unwrap()).join("app.sh");
    assert_eq!((modified(source), project.runs()), (modified(project.home("built")), 2));
}

#[test]
fn a_lane_may_change_the_script_that_is_the_command() {
    let project = Project::new(&[]);
    let a = project.lane("a");
    a.write("run.sh", "#!/bin/sh\n");
    fs::set_permissions(a.root.join("run.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(attempt(&a, 0, &["--", "./run.sh", "all"])["runs"], 2);
}

#[test]
fn few_or_many_files_with_any_name_are_taken_but_no_ignored_one() {
    for count in [1, 100] {
        let sandbox = Sandbox::new(&[("key", "secret\n")]);
        let a = sandbox.worktree("a");
        a.git(&["rm", "-q", "--cached", "key"]);
        a.write(".gitignore", "key\n");
        [":!x", "[id]*", "-n"].iter().for_each(|name| a.write(name, ""));
        (0..count).for_each(|number| a.write(&format!("new/{number}"), ""));
        let folder = PathBuf::from(attempt(&a, 0, &["--", "true"])["folder"].as_str().unwrap());
        assert_eq!(contents(&folder, &[".git"]), contents(&a.root, &[".git", "key"]));
    }
}
