//! Values apart from any file, and how each language writes them.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Language {
    Toml,
    Json,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    List(Vec<Value>),
    Table(Vec<(String, Value)>),
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl Value {
    pub fn table<'k>(entries: impl IntoIterator<Item = (&'k str, Self)>) -> Self {
        Self::Table(entries.into_iter().map(|(key, value)| (key.into(), value)).collect())
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Float(_))
    }
}

impl Language {
    /// Writes a value on one line.
    pub fn value(self, value: &Value) -> String {
        match value {
            Value::Null => "null".into(),
            Value::Bool(value) => value.to_string(),
            Value::Int(value) => value.to_string(),
            Value::Float(value) => format!("{value:?}"),
            Value::Text(text) => quote(text),
            Value::List(items) => {
                let items: Vec<_> = items.iter().map(|item| self.value(item)).collect();
                format!("[{}]", items.join(", "))
            }
            Value::Table(entries) => match self.entries(entries).join(", ") {
                entries if entries.is_empty() || self == Self::Json => format!("{{{entries}}}"),
                entries => format!("{{ {entries} }}"),
            },
        }
    }

    /// Writes each entry but the nulls, which mean the same as a key that is left out.
    pub fn entries(self, entries: &[(String, Value)]) -> Vec<String> {
        let given = entries.iter().filter(|(_, value)| *value != Value::Null);
        given.map(|(key, value)| self.entry(key, &self.value(value))).collect()
    }

    pub fn entry(self, key: &str, written: &str) -> String {
        let separator = if self == Self::Toml { " = " } else { ": " };
        format!("{}{separator}{written}", self.key(key))
    }

    pub fn key(self, key: &str) -> String {
        let is_bare = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-');
        let needs_quotes = self == Self::Json || key.is_empty() || !key.chars().all(is_bare);
        if needs_quotes { quote(key) } else { key.into() }
    }
}

/// A JSON string is also a TOML string, once DEL is escaped.
fn quote(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}
