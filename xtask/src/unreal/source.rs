//! Reads the plugin's files: includes, dependencies, and what is marked for reflection.

use regex_lite::Regex;

/// The inside of a macro's brackets, which may hold `meta = (...)`.
const SPECIFIERS: &str = r"\(((?:[^()]|\([^()]*\))*)\)";

pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the patterns are fixed")
}

pub struct Source {
    /// Begins with the name of the plugin's folder.
    pub path: String,
    /// Without comments, but with each line in its place.
    pub text: String,
    pub types: Vec<Type>,
}

/// A `UCLASS` or a `USTRUCT`.
pub struct Type {
    pub is_class: bool,
    pub specifiers: String,
    pub export: String,
    pub name: String,
    pub parent: String,
    pub body: String,
    /// Of its `GENERATED_BODY()`, if its body begins with that.
    pub generated_line: Option<usize>,
    pub members: Vec<Member>,
}

/// A `UPROPERTY` or a `UFUNCTION`.
pub struct Member {
    pub specifiers: String,
    pub is_private: bool,
    /// A property's type, or what a function returns.
    pub kind: String,
    pub name: String,
    /// A function's, each as its type and its name.
    pub parameters: Option<Vec<(String, String)>>,
}

pub fn has_word(text: &str, word: &str) -> bool {
    text.split(|it: char| !it.is_alphanumeric() && it != '_').any(|it| it == word)
}

impl Member {
    pub fn has(&self, specifier: &str) -> bool {
        has_word(&self.specifiers, specifier)
    }

    pub fn rpc(&self) -> Option<&'static str> {
        ["Server", "Client", "NetMulticast"].into_iter().find(|it| self.has(it))
    }
}

impl Source {
    pub fn new(path: &str, text: &str) -> Self {
        let comments = pattern(r"(?s)/\*.*?\*/|//[^\n]*");
        let text = comments.replace_all(text, |it: &regex_lite::Captures| {
            "\n".repeat(it[0].matches('\n').count())
        });
        let types = if path.ends_with(".h") { types(&text) } else { Vec::new() };
        Self { path: path.replace('\\', "/"), text: text.into(), types }
    }

    pub fn file_name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    pub fn stem(&self) -> &str {
        self.file_name().split('.').next().unwrap_or_default()
    }

    pub fn module(&self) -> &str {
        self.path.split('/').nth(2).unwrap_or_default()
    }

    pub fn is_public(&self) -> bool {
        self.path.contains("/Public/")
    }

    pub fn includes(&self) -> Vec<&str> {
        let names = self.text.lines().filter_map(|line| line.strip_prefix("#include \""));
        names.map(|it| it.trim_end().trim_end_matches('"')).collect()
    }

    /// For a Build.cs, its module and its text.
    pub fn build_rules(&self) -> Option<(&str, &str)> {
        Some((self.file_name().strip_suffix(".Build.cs")?, &self.text))
    }
}

fn types(text: &str) -> Vec<Type> {
    let head = r"\s*(?:class|struct)\s+(\w+_API\s+)?(\w+)(?:\s*:\s*public\s+(\w+))?[^{]*";
    let whole = pattern(&format!(r"(?s)\bU(CLASS|STRUCT){SPECIFIERS}{head}\{{(.*?)\n\}};"));
    let read = |found: regex_lite::Captures| {
        let part = |at| found.get(at).map_or("", |it| it.as_str()).trim().to_owned();
        let start = found.get(6).map_or(0, |it| it.end() - it.as_str().trim_start().len());
        let (is_class, body) = (&found[1] == "CLASS", part(6));
        Type {
            is_class,
            specifiers: part(2),
            export: part(3),
            name: part(4),
            parent: part(5),
            generated_line: body
                .starts_with("GENERATED_BODY()")
                .then(|| text[..start].matches('\n').count() + 1),
            members: members(&body, is_class),
            body,
        }
    };
    whole.captures_iter(text).map(read).collect()
}

fn members(body: &str, is_class: bool) -> Vec<Member> {
    let whole = pattern(&format!(r"\bU(PROPERTY|FUNCTION){SPECIFIERS}\s*([^;{{]*)"));
    let read = |found: regex_lite::Captures| {
        let before = &body[..found.get(0).map_or(0, |it| it.start())];
        let open = before.rfind("public:").max(before.rfind("protected:"));
        let function = found[3].split_once('(').filter(|_| &found[1] == "FUNCTION");
        let (kind, name) = declared(function.map_or(&found[3], |it| it.0));
        let parameters = function.map(|(_, rest)| {
            let list = rest.rsplit_once(')').map_or(rest, |it| it.0);
            list.split(',').filter(|it| !it.trim().is_empty()).map(declared).collect()
        });
        let is_private = before.rfind("private:") > open || (is_class && open.is_none());
        Member { specifiers: found[2].into(), is_private, kind, name, parameters }
    };
    whole.captures_iter(body).map(read).collect()
}

/// The type and the name of `TYPE NAME = VALUE`.
fn declared(text: &str) -> (String, String) {
    let text = text.split('=').next().unwrap_or_default().trim();
    let (kind, name) = text.rsplit_once(char::is_whitespace).unwrap_or((text, ""));
    (kind.trim().into(), name.into())
}
