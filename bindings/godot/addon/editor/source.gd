@tool
extends RefCounted
## An open tree, animset or ability set: its text as edited, and its text as last saved.

## The editor's history emits this to give files the texts of a step.
signal restoring(texts: Dictionary, selection: Array)

const FORMATS := {
	"KarakuriTreeAsset": "tree", "KarakuriAnimset": "animset", "KarakuriAbilitySet": "ability_set"
}

var resource: Resource
var text := ""
var saved_text := ""
## False for a file whose bytes are not text. Saving such a file would destroy it.
var is_readable := true
## The addresses of the selected rows.
var selection := []

var _language: Object
var _saved_bytes := PackedByteArray()


func _init(opened: Resource, language: Object) -> void:
	resource = opened
	_language = language
	text = read_stored()
	saved_text = text


func get_path() -> String:
	return resource.resource_path


func get_title() -> String:
	var title := get_path().get_file().get_slice("::", 0) if get_path() else "Unnamed"
	return title + (" (built in)" if is_built_in() else "") + ("(*)" if is_unsaved() else "")


func is_tree() -> bool:
	return resource is KarakuriTreeAsset


## A built-in resource is saved with its scene.
func is_built_in() -> bool:
	return get_path().is_empty() or "::" in get_path()


func is_text_file() -> bool:
	return get_path().get_extension().to_lower() in ["toml", "json"]


func is_unsaved() -> bool:
	return text != saved_text


## Asks about the text, or about a draft of it. See `Question` in the library's `language.rs`.
func ask(question: String, arguments := {}, draft := text) -> Variant:
	var whole := arguments.duplicate()
	whole.ask = question
	return _language.ask(get_path(), FORMATS[resource.get_class()], draft, whole)


func set_text(new_text: String) -> void:
	text = new_text
	if is_built_in():
		save()


func has_changed_outside() -> bool:
	if not is_text_file():
		return resource.text != saved_text
	# Another program may empty or remove a file for a moment while it saves.
	var bytes := _read_bytes()
	return not bytes.is_empty() and bytes != _saved_bytes


## Returns the stored text, and takes that text as the one that the next save replaces.
func read_stored() -> String:
	if not is_text_file():
		return resource.text
	_saved_bytes = _read_bytes()
	var decoded: Variant = _language.decode(_saved_bytes)
	is_readable = decoded != null
	return decoded if is_readable else ""


func save() -> Error:
	if is_text_file():
		var bytes: PackedByteArray = _language.encode_like(_saved_bytes, text)
		var file := FileAccess.open(get_path(), FileAccess.WRITE)
		if file == null:
			return FileAccess.get_open_error()
		file.store_buffer(bytes)
		file.close()
		if _read_bytes() != bytes:
			return ERR_FILE_CANT_WRITE
		_saved_bytes = bytes
		EditorInterface.get_resource_filesystem().update_file(get_path())
	resource.text = text
	var error := OK if is_text_file() or is_built_in() else ResourceSaver.save(resource)
	if error == OK:
		saved_text = text
	else:
		resource.text = saved_text
	return error


func _read_bytes() -> PackedByteArray:
	var exists := FileAccess.file_exists(get_path())
	return FileAccess.get_file_as_bytes(get_path()) if exists else PackedByteArray()
