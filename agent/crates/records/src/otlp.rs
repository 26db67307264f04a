//! Records as OTLP JSON, and back.

use policy_schema::Host;
use serde::Deserialize;
use serde_json::{Map, Value, json, value::RawValue};

use super::{Event, Record};

const SERVICE: &str = "maisecrets";
/// Goes before the name of each field that OpenTelemetry has no name for.
const PREFIX: &str = "maisecrets.";
/// The fields that it has a name for.
const NAMES: [(&str, &str); 8] = [
    ("id", "log.record.uid"),
    ("event", "event.name"),
    ("machine", "host.name"),
    ("version", "service.version"),
    ("user", "user.name"),
    ("uid", "user.id"),
    ("session", "session.id"),
    ("command", "process.command_line"),
];
/// The fields that describe the resource, not one record.
const OF_RESOURCE: [&str; 2] = ["machine", "version"];

/// The body of an export request.
pub fn request(records: &[Record]) -> serde_json::Result<Vec<u8>> {
    let mut resources = Vec::new();
    for records in records.chunk_by(|a, b| (&a.machine, &a.version) == (&b.machine, &b.version)) {
        let Some(first) = records.first() else { continue };
        let resource = [
            pair("service.name", &SERVICE.into()),
            pair(&attribute("machine"), &first.machine.as_str().into()),
            pair(&attribute("version"), &first.version.as_str().into()),
        ];
        let logs = records.iter().map(log_record).collect::<Result<Vec<_>, _>>()?;
        resources.push(json!({
            "resource": { "attributes": resource },
            "scopeLogs": [{ "scope": { "name": SERVICE }, "logRecords": logs }],
        }));
    }
    serde_json::to_vec(&json!({ "resourceLogs": resources }))
}

fn log_record(record: &Record) -> serde_json::Result<Value> {
    let fields = serde_json::to_value(record)?;
    let mut attributes: Vec<_> = (fields.as_object().into_iter().flatten())
        .filter(|(field, _)| *field != "time" && !OF_RESOURCE.contains(&field.as_str()))
        .map(|(field, value)| pair(&attribute(field), value))
        .collect();
    if let [host] = record.hosts.as_slice()
        && let Ok(host) = host.parse::<Host>()
    {
        attributes.push(pair("server.address", &host.name().into()));
        attributes.extend(host.port().map(|port| pair("server.port", &port.into())));
    }
    let (severity, severity_text) = match record.event {
        Event::Denied
        | Event::WriteStopped
        | Event::GuardAsked
        | Event::GuardDenied
        | Event::GuardRan
        | Event::ValueRefused
        | Event::PolicyProblem
        | Event::RecordsDropped => (13, "WARN"),
        _ => (9, "INFO"),
    };
    let time = record.time.as_nanosecond().max(0).to_string();
    let body = format!("{} {}", record.event, record.hosts.join(" "));
    Ok(json!({
        "timeUnixNano": time,
        "observedTimeUnixNano": time,
        "severityNumber": severity,
        "severityText": severity_text,
        "eventName": record.event,
        "body": { "stringValue": body.trim_end() },
        "attributes": attributes,
    }))
}

fn attribute(field: &str) -> String {
    let known = NAMES.iter().find(|(ours, _)| *ours == field);
    known.map_or_else(|| format!("{PREFIX}{field}"), |(_, theirs)| (*theirs).into())
}

fn field(attribute: &str) -> Option<&str> {
    let known = NAMES.iter().find(|(_, theirs)| *theirs == attribute);
    known.map(|(ours, _)| *ours).or_else(|| attribute.strip_prefix(PREFIX))
}

fn pair(key: &str, value: &Value) -> Value {
    json!({ "key": key, "value": encode(value) })
}

fn encode(value: &Value) -> Value {
    match value {
        Value::Null => json!({}),
        Value::Bool(value) => json!({ "boolValue": value }),
        Value::Number(number) if number.is_i64() => json!({ "intValue": number.to_string() }),
        Value::Number(number) => json!({ "doubleValue": number }),
        Value::String(text) => json!({ "stringValue": text }),
        Value::Array(items) => {
            json!({ "arrayValue": { "values": items.iter().map(encode).collect::<Vec<_>>() } })
        }
        Value::Object(map) => {
            let pairs: Vec<_> = map.iter().map(|(key, value)| pair(key, value)).collect();
            json!({ "kvlistValue": { "values": pairs } })
        }
    }
}

/// How many records a successful answer says that the collector did not keep.
pub fn discarded(answer: &Value) -> u64 {
    let count = answer.pointer("/partialSuccess/rejectedLogRecords").and_then(integer);
    count.and_then(|count| count.try_into().ok()).unwrap_or(0)
}

/// An export request whose records are still text: a whole batch as a tree takes ten times its size.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct ExportRequest<'a> {
    #[serde(borrow)]
    resource_logs: Vec<ResourceLogs<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ResourceLogs<'a> {
    resource: Value,
    #[serde(borrow)]
    scope_logs: Vec<ScopeLogs<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ScopeLogs<'a> {
    #[serde(borrow)]
    log_records: Vec<&'a RawValue>,
}

/// Our records in an export request, or in one line of a collector's file. The logs of other
/// services are left out.
pub fn otlp_records(
    request: &[u8],
) -> serde_json::Result<impl Iterator<Item = serde_json::Result<Record>>> {
    let ExportRequest { resource_logs } = serde_json::from_slice(request)?;
    Ok(resource_logs.into_iter().flat_map(|ResourceLogs { resource, scope_logs }| {
        let logs = scope_logs.into_iter().flat_map(|scope| scope.log_records);
        logs.filter_map(move |log| record(&resource, log).transpose())
    }))
}

fn record(resource: &Value, log: &RawValue) -> serde_json::Result<Option<Record>> {
    let log: Value = serde_json::from_str(log.get())?;
    let mut fields: Map<_, _> = (pairs(resource, "attributes").chain(pairs(&log, "attributes")))
        .filter_map(|(key, value)| Some((field(key)?.to_owned(), decode(value))))
        .collect();
    let time = log.get("timeUnixNano").and_then(integer);
    let time = time.and_then(|time| jiff::Timestamp::from_nanosecond(time.into()).ok());
    fields.insert("time".into(), time.map(|time| time.to_string()).into());
    fields.contains_key("format").then(|| serde_json::from_value(fields.into())).transpose()
}

fn decode(value: &Value) -> Value {
    let Some((kind, inner)) = value.as_object().and_then(|value| value.iter().next()) else {
        return Value::Null;
    };
    match kind.as_str() {
        "intValue" => integer(inner).into(),
        "arrayValue" => items(inner, "values").map(decode).collect(),
        "kvlistValue" => pairs(inner, "values").map(|(key, value)| (key, decode(value))).collect(),
        _ => inner.clone(),
    }
}

fn items<'a>(value: &'a Value, key: &str) -> impl Iterator<Item = &'a Value> + use<'a> {
    value.get(key).and_then(Value::as_array).into_iter().flatten()
}

fn pairs<'a>(value: &'a Value, key: &str) -> impl Iterator<Item = (&'a str, &'a Value)> + use<'a> {
    items(value, key).filter_map(|pair| Some((pair.get("key")?.as_str()?, pair.get("value")?)))
}

/// Writers differ on whether a 64-bit number stands in quotes.
fn integer(value: &Value) -> Option<i64> {
    value.as_i64().or_else(|| value.as_str()?.parse().ok())
}
