use serde_json::json;

use super::SandboxSettings;
use crate::{Sandbox, SandboxNeeds};

#[test]
fn what_the_users_settings_cannot_mend_is_not_offered_for_pasting() {
    let lacks = |user, managed| {
        let (user, managed) = (json!({"sandbox": user}), json!({"sandbox": managed}));
        let needs =
            SandboxNeeds { name: "a.example.com", port: 22, files: &[], home: "/h".as_ref() };
        SandboxSettings { user, managed, ..SandboxSettings::default() }.lacks(&needs)
    };
    let ready = json!({"enabled": true, "network": {"allowedDomains": ["*.example.com"]}});
    for (managed, why) in [
        (json!({"enabled": false}), "sandbox.enabled to false"),
        (json!({"network": {"allowManagedDomainsOnly": true}}), "an administrator"),
        (json!({"network": {"deniedDomains": ["a.example.com"]}}), "deniedDomains"),
        (json!({"excludedCommands": ["*"]}), "excludedCommands"),
    ] {
        let lacks = lacks(ready.clone(), managed);
        assert!(lacks.paste.is_none() && lacks.obstacles.concat().contains(why), "{lacks:?}");
    }
    let paste = |user| lacks(user, json!({})).paste.unwrap();
    assert!(paste(json!("on")).contains("ssh *"));
    assert!(!paste(json!({"enabled": true, "network": []})).contains("ssh *"));
}

#[test]
fn only_the_users_and_the_managed_list_allow_a_host() {
    let list = |hosts: &[&str]| json!({"sandbox": {"network": {"allowedDomains": hosts}}});
    let mut sandbox = SandboxSettings {
        user: list(&["a.example.com", "*.lab.example.com", "127.0.0.1", "b.example.com:2222"]),
        project: vec![list(&["project.example.com"])],
        managed: list(&["127.0.0.1:2222"]),
        ..SandboxSettings::default()
    };
    let hosts = [
        ("A.example.com", 22),
        ("x.lab.example.com", 22),
        ("127.0.0.1", 2222),
        ("127.0.0.1", 22),
        ("xlab.example.com", 22),
        ("b.example.com", 22),
        ("project.example.com", 22),
    ];
    let allowed =
        |sandbox: &SandboxSettings| hosts.map(|(name, port)| sandbox.allows(name, port).is_ok());
    assert_eq!(allowed(&sandbox), [true, true, true, false, false, false, false]);
    sandbox.managed["sandbox"]["network"]["allowManagedDomainsOnly"] = true.into();
    assert_eq!(allowed(&sandbox), [false, false, true, false, false, false, false]);
}
