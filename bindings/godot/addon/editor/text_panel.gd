@tool
extends VBoxContainer
## The bottom panel that edits a tree or an animset. The panel saves when it loses the focus.

## Takes the resource, and returns its faults.
var find_faults: Callable

var _resource: Resource
var _title := Label.new()
var _code := CodeEdit.new()
var _faults := ItemList.new()
var _place := RegEx.create_from_string("^(.*?):(\\d+):(\\d+): ")


func _init() -> void:
	custom_minimum_size.y = 240 * EditorInterface.get_editor_scale()
	auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	_code.size_flags_vertical = SIZE_EXPAND_FILL
	_code.gutters_draw_line_numbers = true
	_code.indent_use_spaces = true
	_code.indent_size = 2
	_code.editable = false
	_code.syntax_highlighter = _highlighter()
	_code.focus_exited.connect(save)
	_faults.auto_height = true
	_faults.hide()
	_faults.item_selected.connect(_go_to_fault)
	for child: Control in [_title, _code, _faults]:
		add_child(child)


func edit(resource: Resource) -> void:
	save()
	if resource == _resource:
		return
	if _resource:
		_resource.changed.disconnect(_follow)
	_resource = resource
	_resource.changed.connect(_follow, CONNECT_DEFERRED)
	_title.text = resource.resource_path
	_code.tag_saved_version()
	_follow()
	_code.clear_undo_history()
	_code.tag_saved_version()


func save() -> void:
	if not _is_edited():
		return
	var path := _resource.resource_path
	if _is_text_file(path):
		var file := FileAccess.open(path, FileAccess.WRITE)
		if file == null:
			push_error("Cannot write %s: %s" % [path, error_string(FileAccess.get_open_error())])
			return
		file.store_string(_code.text)
		file.close()
		EditorInterface.get_resource_filesystem().update_file(path)
	else:
		EditorInterface.mark_scene_as_unsaved()
	_code.tag_saved_version()
	_resource.text = _code.text


func _is_text_file(path: String) -> bool:
	return path.get_extension().to_lower() in ["toml", "json"]


func _is_edited() -> bool:
	return _resource != null and _code.get_version() != _code.get_saved_version()


## Shows the resource's text, as after a save by another program, unless typing would be lost.
func _follow() -> void:
	if not _is_edited() and _code.text != _resource.text:
		_code.text = _resource.text
		_code.tag_saved_version()
	# A malformed file has no text, and a save from here would overwrite the file.
	var path := _resource.resource_path
	var has_bytes := _is_text_file(path) and not FileAccess.get_file_as_bytes(path).is_empty()
	_code.editable = not (has_bytes and _resource.text.is_empty())
	_faults.clear()
	for fault: String in find_faults.call(_resource):
		_faults.add_item(fault)
	_faults.visible = _faults.item_count > 0


func _go_to_fault(index: int) -> void:
	var place := _place.search(_faults.get_item_text(index))
	if place and place.get_string(1) == _resource.resource_path:
		_code.set_caret_line(place.get_string(2).to_int() - 1)
		_code.set_caret_column(place.get_string(3).to_int() - 1)
		_code.grab_focus()


static func _highlighter() -> CodeHighlighter:
	var colour := func(kind: String) -> Color:
		var setting := "text_editor/theme/highlighting/%s_color" % kind
		return EditorInterface.get_editor_settings().get_setting(setting)
	var highlighter := CodeHighlighter.new()
	highlighter.number_color = colour.call("number")
	highlighter.symbol_color = colour.call("symbol")
	highlighter.function_color = colour.call("text")
	highlighter.member_variable_color = colour.call("text")
	highlighter.add_color_region("#", "", colour.call("comment"))
	for quote: String in ['"', "'"]:
		highlighter.add_color_region(quote, quote, colour.call("string"))
	return highlighter
