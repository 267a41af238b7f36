//! The git commands of a fetch. They write objects, and refs under `refs/elbow/`, and nothing else.

use std::collections::BTreeMap;

use super::program::Runner;
use crate::model::Result;

pub struct Remote {
    pub name: String,
    /// As it is configured, before any `insteadOf`.
    pub url: Option<gix::Url>,
}

impl Runner<'_> {
    /// The remotes that `git fetch --all` would fetch.
    pub fn remotes(self) -> Result<Vec<Remote>> {
        let config = self.git(&["config", "--list", "-z"], "")?;
        let entries = config.split('\0').map(|entry| entry.split_once('\n').unwrap_or((entry, "true")));
        let (mut urls, mut skipped) = (BTreeMap::new(), Vec::new());
        for (key, value) in entries {
            match key.strip_prefix("remote.").and_then(|key| key.rsplit_once('.')) {
                Some((name, "url")) => {
                    urls.entry(name).or_insert(value);
                }
                Some((name, "skipfetchall" | "skipdefaultupdate")) if value == "true" => skipped.push(name),
                _ => {}
            }
        }
        let remote = |(name, url): (&str, &str)| Remote { name: name.to_owned(), url: url.try_into().ok() };
        Ok(urls.into_iter().filter(|(name, _)| !skipped.contains(name)).map(remote).collect())
    }

    /// The commit of each ref under these prefixes, by full name. Symbolic refs are left out.
    pub fn refs(self, prefixes: &[&str]) -> Result<BTreeMap<String, String>> {
        let format = "--format=%(if)%(symref)%(then)%(else)%(objectname)%09%(refname)%(end)";
        Ok(by_name(&self.git(&[&["for-each-ref", format, "--"], prefixes].concat(), "")?))
    }

    /// The heads of all requests on the remote, open or not.
    pub fn request_refs(self, remote: &str) -> Result<BTreeMap<String, String>> {
        let patterns = ["refs/pull/*/head", "refs/merge-requests/*/head"];
        Ok(by_name(&self.git(&[&["ls-remote", "--", remote][..], &patterns].concat(), "")?))
    }

    pub fn fetch(self, remote: &str, refspecs: impl IntoIterator<Item = String>) -> Result<()> {
        // Each of these would otherwise let the user's configuration write to the user's own refs or files.
        // The empty refmap matters most: without it, git also moves the remote-tracking refs.
        let keep_head = format!("remote.{remote}.followRemoteHEAD=never");
        #[rustfmt::skip]
        let arguments = [
            "-c", &keep_head, "-c", "fetch.pruneTags=false", "-c", "fetch.bundleURI=",
            "fetch", "--quiet", "--refmap=", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules",
            "--no-auto-gc", "--no-write-commit-graph", "--prune", "--stdin", "--", remote,
        ];
        let refspecs: String = refspecs.into_iter().map(|refspec| refspec + "\n").collect();
        // With no refspec, git would take the configured ones.
        if refspecs.is_empty() { Ok(()) } else { self.git(&arguments, &refspecs).map(drop) }
    }

    /// Deletes those of Elbow's refs that `is_unwanted` picks.
    pub fn delete_own_refs(self, is_unwanted: impl Fn(&str) -> bool) -> Result<()> {
        let refs = self.refs(&["refs/elbow/"])?;
        let commands: String =
            refs.keys().filter(|name| is_unwanted(name)).map(|name| format!("delete {name}\n")).collect();
        if commands.is_empty() {
            Ok(())
        } else {
            self.git(&["update-ref", "--no-deref", "--stdin"], &commands).map(drop)
        }
    }
}

fn by_name(listing: &str) -> BTreeMap<String, String> {
    let pairs = listing.lines().filter_map(|line| line.split_once('\t'));
    pairs.map(|(commit, name)| (name.to_owned(), commit.to_owned())).collect()
}
