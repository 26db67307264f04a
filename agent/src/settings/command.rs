//! `[KEY [VALUE | add H | remove H | default]]`, and for groups `ssh_host_groups NAME …`.

use policy_schema::{Form, GrantHours, GroupName, ItemForm, Key, Profile, closest};

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum SettingsCommand {
    Show(Option<Key>),
    Edit(SettingEdit),
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct SettingEdit {
    pub key: Key,
    pub group: Option<GroupName>,
    pub action: Action,
}

/// List items are valid for their key, and written the way they are stored.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Action {
    Switch(bool),
    Hours(GrantHours),
    List(Vec<String>),
    Add(Vec<String>),
    Remove(Vec<String>),
    Default,
}

impl SettingsCommand {
    pub(crate) fn parse(words: &[&str]) -> Result<Self, String> {
        let Some((key, words)) = words.split_first() else { return Ok(Self::Show(None)) };
        let key: Key = key.parse()?;
        let (group, words) = split_group(key, words)?;
        let action = match (words, key.form()) {
            ([], _) => return Ok(Self::Show(Some(key))),
            _ if is_default(words) => Action::Default,
            (_, Form::Switch { .. }) => switch(key, &words.join(" "))?,
            (_, Form::Hours) => hours(key, &words.join(" "))?,
            ([verb, rest @ ..], Form::List(form) | Form::Groups(form)) => {
                list_action(key, form, verb, rest)?
            }
        };
        Ok(Self::Edit(SettingEdit { key, group, action }))
    }
}

/// The words of `/maisecrets:settings`. Quotes keep a word whole, as in a shell, but a backslash
/// stays: it belongs to names such as `CORP\me`.
pub(crate) fn words(text: &str) -> Vec<&str> {
    let (mut words, mut rest, mut in_array) = (Vec::new(), text.trim(), false);
    while !rest.is_empty() {
        in_array |= rest.starts_with('[');
        let plain = || rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
        let (word, after) = quoted(rest).filter(|_| !in_array).unwrap_or_else(plain);
        words.push(word);
        rest = after.trim_start();
    }
    words
}

/// What stands in the quotes at the start, and what follows them.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let inside = text.strip_prefix(quote)?;
    let mut ends = inside
        .match_indices(quote)
        .filter_map(|(at, _)| Some((inside.get(..at)?, inside.get(at + 1..)?)));
    ends.find(|(_, after)| after.chars().next().is_none_or(char::is_whitespace))
}

fn is_default(words: &[&str]) -> bool {
    matches!(words, [word] if word.eq_ignore_ascii_case("default"))
}

/// The group that the words start with, if the key has groups, and the other words.
fn split_group<'w>(
    key: Key,
    words: &'w [&'w str],
) -> Result<(Option<GroupName>, &'w [&'w str]), String> {
    match (key.form(), words) {
        (Form::Groups(_), [verb @ ("add" | "remove"), ..]) => {
            Err(format!("name the group first, as in: {key} lab {verb} ops1"))
        }
        (Form::Groups(_), [name, rest @ ..]) if !is_default(words) => {
            let name = GroupName::try_from((*name).to_owned()).map_err(|e| e.to_string())?;
            Ok((Some(name), rest))
        }
        _ => Ok((None, words)),
    }
}

fn switch(key: Key, value: &str) -> Result<Action, String> {
    match value.to_ascii_lowercase().as_str() {
        "on" | "true" | "yes" => Ok(Action::Switch(true)),
        "off" | "false" | "no" => Ok(Action::Switch(false)),
        _ => Err(format!("{key} is on, off or default, not {value:?}")),
    }
}

fn hours(key: Key, value: &str) -> Result<Action, String> {
    match value.parse() {
        Ok(hours) => Ok(Action::Hours(hours)),
        Err(_) => {
            Err(format!("{key} is a whole number from 0 to {}, not {value:?}", GrantHours::MAX))
        }
    }
}

fn list_action(key: Key, form: ItemForm, verb: &str, rest: &[&str]) -> Result<Action, String> {
    let is_profile = |word: &str| Profile::try_from(word.to_owned()).is_ok();
    match (verb.to_ascii_lowercase().as_str(), rest) {
        ("add" | "remove", []) => Err(format!("say what to {verb}")),
        ("add", [word]) if key == Key::ReadCommands && is_profile(word) => {
            Err(format!("{word} is a profile; did you mean: {} add {word}", Key::ReadProfiles))
        }
        ("add", _) => items(key, form, rest).map(Action::Add),
        ("remove", _) => items(key, form, rest).map(Action::Remove),
        (_, []) => items(key, form, &[verb]).map(Action::List),
        _ if verb.ends_with(',') || verb.starts_with('[') => {
            items(key, form, &[&[verb], rest].concat()).map(Action::List)
        }
        // A misspelt verb must not replace the list with itself and its operands.
        _ => Err(match closest(verb, ["add", "remove"]) {
            Some(known) => format!("unknown word {verb:?}; did you mean `{known}`?"),
            None => format!("use add, remove or default, or a whole list with commas: {key} a,b"),
        }),
    }
}

/// A TOML array, or items between commas. Spaces also part items, except in a command or a path.
fn items(key: Key, form: ItemForm, words: &[&str]) -> Result<Vec<String>, String> {
    let text = words.join(" ");
    // A word with a space in it was quoted, so it is a command of its own.
    let is_quoted = |word: &&str| word.contains(' ');
    let has_option = words.iter().any(|word| word.starts_with('-'));
    let items = match toml_array(&text) {
        Some(items) => items,
        None if key == Key::ReadPaths => words.iter().flat_map(|word| split_paths(word)).collect(),
        None if form.is_command && words.iter().any(is_quoted) && !has_option => {
            words.iter().flat_map(|word| split_items(form, word)).collect()
        }
        None => split_items(form, &text),
    };
    items.into_iter().map(|item| form.stored(item)).collect()
}

/// A comma or a space belongs to a path, unless another path follows it outside braces.
fn split_paths(word: &str) -> Vec<String> {
    let mut paths: Vec<String> = Vec::new();
    for piece in word.split_inclusive([',', ' ']) {
        let starts_path = piece.trim_start_matches(['"', '\'']).starts_with(['/', '~']);
        match paths.last_mut() {
            Some(last) if !starts_path || last.matches('{').count() > last.matches('}').count() => {
                last.push_str(piece)
            }
            _ => paths.push(piece.into()),
        }
    }
    let trimmed = paths.iter().map(|path| path.trim_matches([',', ' ', '"', '\'']));
    trimmed.filter(|path| !path.is_empty()).map(str::to_owned).collect()
}

fn toml_array(text: &str) -> Option<Vec<String>> {
    text.parse::<toml::Value>().ok()?.try_into().ok()
}

fn split_items(form: ItemForm, text: &str) -> Vec<String> {
    // The commas of `{db,vault}*` belong to the pattern.
    let commas_part = !text.contains('{');
    let parts = |c| (c == ',' && commas_part) || (c == ' ' && !form.is_command);
    let items = text.split(parts).map(|item| item.trim().trim_matches(['"', '\'']));
    items.filter(|item| !item.is_empty()).map(str::to_owned).collect()
}
