@tool
extends VBoxContainer
## The tasks and evaluators that a tree can use, to drag or double-click into the outline.

signal chosen(node_name: String)

const Look := preload("look.gd")
const Outline := preload("outline.gd")
const NEW_TASK := """class_name %s
extends KarakuriTask
## Say here what the task does. The palette shows this line.

@export var seconds := 1.0


func _enter() -> Status:
	await actor.get_tree().create_timer(seconds).timeout
	return Status.SUCCEEDED
"""

var _filter := LineEdit.new()
var _list := Tree.new()
var _entries := []


func _init() -> void:
	name = "Tasks"
	var bar := HBoxContainer.new()
	_filter.placeholder_text = "Filter tasks"
	_filter.clear_button_enabled = true
	_filter.size_flags_horizontal = SIZE_EXPAND_FILL
	_filter.text_changed.connect(_fill.unbind(1))
	_filter.text_submitted.connect(_choose.unbind(1))
	bar.add_child(_filter)
	bar.add_child(Look.button("New Task Script", "ScriptCreate", _ask_for_script))
	_list.columns = 2
	_list.hide_root = true
	_list.hide_folding = true
	_list.select_mode = Tree.SELECT_ROW
	_list.scroll_horizontal_enabled = false
	_list.size_flags_vertical = SIZE_EXPAND_FILL
	for column in _list.columns:
		_list.set_column_clip_content(column, true)
	_list.set_column_expand_ratio(0, 2)
	_list.set_column_expand_ratio(1, 3)
	_list.create_item()
	_list.item_activated.connect(_choose, CONNECT_DEFERRED)
	_list.set_drag_forwarding(_drag, Callable(), Callable())
	add_child(bar)
	add_child(_list)
	theme_changed.connect(_fill, CONNECT_DEFERRED)


## `scripts` has the path of each script, by the name under which trees know the script.
func show_entries(entries: Array, scripts: Dictionary) -> void:
	_entries = entries
	for entry: Dictionary in entries:
		if entry.about.is_empty() and entry.name in scripts:
			entry.about = _first_doc_comment(scripts[entry.name])
	_fill()


func focus() -> void:
	show()
	_filter.grab_focus()
	_filter.select_all()


func _fill() -> void:
	var shown := _entries.filter(func(it: Dictionary) -> bool: return _rank(it) < 4)
	shown.sort_custom(
		func(a: Dictionary, b: Dictionary) -> bool: return [_rank(a), a.name] < [_rank(b), b.name]
	)
	var items := Look.resize(_list.get_root(), shown.size())
	for index in shown.size():
		var entry: Dictionary = shown[index]
		var tooltip := "%s %s(%s)\n%s" % [entry.kind, entry.name, ", ".join(entry.inputs), entry.about]
		items[index].set_text(0, entry.name)
		items[index].set_icon(0, Look.row_icon("node", entry.name))
		items[index].set_text(1, entry.about)
		items[index].set_autowrap_mode(1, TextServer.AUTOWRAP_WORD_SMART)
		items[index].set_custom_color(1, Look.faint())
		for column in _list.columns:
			items[index].set_tooltip_text(column, tooltip)
	if items and _filter.text:
		items[0].select(0)


## The best matches have the lowest rank. Without a filter, the game's own scripts come first.
func _rank(entry: Dictionary) -> int:
	var wanted := _filter.text.to_lower()
	if wanted.is_empty():
		return 0 if entry.is_script else 1
	var tests := [entry.name == wanted, entry.name.begins_with(wanted), wanted in entry.name]
	return (tests + [entry.about.containsn(wanted), true]).find(true)


func _choose() -> void:
	if _list.get_selected():
		chosen.emit(_list.get_selected().get_text(0))
		_filter.clear()


func _drag(at: Vector2) -> Variant:
	var item := _list.get_item_at_position(at)
	if item == null:
		return null
	var preview := Label.new()
	preview.text = item.get_text(0)
	_list.set_drag_preview(preview)
	return {"type": Outline.DRAGGED_NODE, "name": item.get_text(0)}


func _ask_for_script() -> void:
	Look.ask_for_file(self, "new_task.gd", "*.gd", _create_script)


func _create_script(path: String) -> void:
	var title := path.get_file().get_basename().to_pascal_case()
	if Look.write_file(path, NEW_TASK % title):
		EditorInterface.edit_script(load(path))
		EditorInterface.set_main_screen_editor("Script")


static func _first_doc_comment(path: String) -> String:
	var header := RegEx.create_from_string("(?m)^(?:extends|class_name) .*\\n\\s*## (.*)")
	var found := header.search(FileAccess.get_file_as_string(path))
	return found.get_string(1).strip_edges() if found else ""
