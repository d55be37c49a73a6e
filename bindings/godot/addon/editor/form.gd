@tool
extends ScrollContainer
## The fields of the selected row.

const Field := preload("field.gd")
const Workspace := preload("workspace.gd")

var _workspace: Workspace
var _fields := VBoxContainer.new()
var _hint := Label.new()
var _shown := []


func _init(workspace: Workspace) -> void:
	_workspace = workspace
	name = "Form"
	horizontal_scroll_mode = SCROLL_MODE_DISABLED
	follow_focus = true
	var column := VBoxContainer.new()
	column.size_flags_horizontal = SIZE_EXPAND_FILL
	_hint.text = "Select a row to edit it."
	_hint.modulate.a = 0.6
	column.add_child(_hint)
	column.add_child(_fields)
	add_child(column)
	workspace.flushing.connect(_fields.propagate_call.bind("flush"))


func refresh(problems: Array) -> void:
	var source := _workspace.current
	var row: Array = source.selection[0] if source and source.selection.size() == 1 else []
	var fields: Array = source.ask("form", {"at": row}) if row and source.is_tree() else []
	_hint.visible = fields.is_empty()
	# Controls are reused while the row stays, so that the focus and the typing go on.
	var is_same_row := _shown == [source, row]
	_shown = [source, row]
	var old := {}
	for control: Field in _fields.get_children():
		old[control.get_meta("at")] = control
	for index in fields.size():
		var field: Dictionary = fields[index]
		var id: Array = [field.key, field.is_nested, field.input == "table"]
		var control: Field = old.get(id)
		if control == null:
			control = Field.new(_workspace)
			control.set_meta("at", id)
			_fields.add_child(control)
		elif not is_same_row:
			control.forget()
		old.erase(id)
		_fields.move_child(control, index)
		control.show_field(field, problems.filter(_is_about.bind(field, row, index == 0)))
	for control: Field in old.values():
		control.forget()
		_fields.remove_child(control)
		control.queue_free()


func focus_first() -> void:
	if _fields.get_child_count() > 0:
		_fields.get_child(0).focus()


## The first field also shows the faults of the row as a whole.
func _is_about(problem: Dictionary, field: Dictionary, row: Array, is_first: bool) -> bool:
	if problem.at == row or problem.at == row + ["path"]:
		return is_first
	return field.input not in ["name", "table"] and problem.at.slice(0, field.at.size()) == field.at
