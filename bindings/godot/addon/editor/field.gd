@tool
extends VBoxContainer
## One line of a form: the library's `FormField`, with the control that edits it.

const Look := preload("look.gd")
const Workspace := preload("workspace.gd")
const MAX_SUGGESTIONS := 50

var _workspace: Workspace
var _field := {}
var _label := Label.new()
var _line := LineEdit.new()
var _options := OptionButton.new()
var _list := Look.button("Choices", "GuiDropdown", _toggle_choices)
var _bind := Look.button("Bind to an expression", "", _toggle_binding)
var _suggestions := ItemList.new()
var _problem := Label.new()
var _replaces := 0


func _init(workspace: Workspace) -> void:
	_workspace = workspace
	var row := HBoxContainer.new()
	row.add_theme_constant_override("separation", 0)
	_label.custom_minimum_size.x = Look.pixels(100)
	_label.text_overrun_behavior = TextServer.OVERRUN_TRIM_ELLIPSIS
	_label.mouse_filter = MOUSE_FILTER_PASS
	_options.fit_to_longest_item = false
	_options.clip_text = true
	_bind.text = "fx"
	_bind.toggle_mode = true
	for control: Control in [_label, _line, _options, _list, _bind]:
		row.add_child(control)
	for control: Control in [_line, _options]:
		control.size_flags_horizontal = SIZE_EXPAND_FILL
	for control: Control in [_list, _bind, _suggestions]:
		control.focus_mode = FOCUS_NONE
	_problem.autowrap_mode = TextServer.AUTOWRAP_WORD_SMART
	for control: Control in [row, _suggestions, _problem]:
		add_child(control)
	_suggestions.hide()
	_line.select_all_on_focus = true
	_line.text_submitted.connect(flush.unbind(1))
	_line.focus_exited.connect(flush)
	_line.text_changed.connect(_suggest.unbind(1))
	_line.gui_input.connect(_on_key)
	_options.item_selected.connect(_on_option)
	_suggestions.item_clicked.connect(_accept.unbind(2))


func show_field(field: Dictionary, problems: Array) -> void:
	# What the user is typing stays, unless the file has changed under it.
	if field.at != _field.get("at") or field.text != _field.text:
		_line.text = field.text
		_bind.button_pressed = field.is_bound
		_suggestions.hide()
	_field = field
	name = field.key.validate_node_name()
	_label.text = ("    " if field.is_nested else "") + field.key
	_label.tooltip_text = field.about
	_line.tooltip_text = field.about
	_label.modulate.a = 1.0 if field.text or field.input == "table" else 0.65
	_bind.visible = field.can_bind
	_options.clear()
	if field.input == "choice":
		_options.add_item("(%s)" % (field.default if field.default else "default"))
		for choice: String in field.choices:
			_options.add_item(choice)
		if field.text and field.text not in field.choices:
			_options.add_item(field.text)
		var known: int = field.choices.find(field.text)
		_options.select(known + 1 if known >= 0 else _options.item_count - 1 if field.text else 0)
	_show_controls()
	_problem.visible = not problems.is_empty()
	if problems:
		_problem.text = problems[0].message
		var kind := "error" if problems[0].is_error else "warning"
		_problem.add_theme_color_override("font_color", Look.colour(kind))


func focus() -> void:
	if _line.visible:
		_line.grab_focus()
		_line.select_all()


## Writes what the user has typed into the file.
func flush() -> void:
	_suggestions.hide()
	if _field.is_empty() or not _line.visible:
		return
	if _field.input == "table":
		var entry := _line.text.strip_edges()
		_line.clear()
		if entry:
			_workspace.edit("Add", "set", {"at": _field.at + [entry], "text": "0", "is_bound": false})
	elif _line.text != _field.text:
		_write(_line.text)


## Drops what the user has typed, because the row that the field belonged to is gone.
func forget() -> void:
	_field = {}


func _write(text: String) -> void:
	var before: String = _field.text
	_field.text = text
	var arguments := {"at": _field.at, "name": text, "text": text, "is_bound": _bind.button_pressed}
	var is_name: bool = _field.input == "name"
	var title: String = "Rename" if is_name else "Set " + _field.key
	if not _workspace.edit(title, "rename" if is_name else "set", arguments):
		_field.text = before
		_line.text = before


func _is_expression() -> bool:
	return _bind.button_pressed or (_field.input == "expression" and not _field.can_bind)


func _show_controls() -> void:
	_options.visible = _field.input == "choice" and not _bind.button_pressed
	_line.visible = not _options.visible
	_list.visible = _line.visible and not _is_expression() and not _field.choices.is_empty()
	var hint: String = "expression" if _is_expression() else _field.default
	_line.placeholder_text = "add a name" if _field.input == "table" else hint


func _toggle_binding() -> void:
	_show_controls()
	if _field.is_bound and not _bind.button_pressed:
		_write("")
	else:
		focus()


func _on_option(index: int) -> void:
	_write(_options.get_item_text(index) if index > 0 else "")


func _toggle_choices() -> void:
	if _suggestions.visible:
		_suggestions.hide()
	else:
		_line.grab_focus()
		_offer(_field.choices)


func _suggest() -> void:
	if not _is_expression():
		_offer(_field.choices.filter(func(it: String) -> bool: return it.containsn(_line.text)))
		return
	var before := _line.text.left(_line.caret_column)
	var found: Dictionary = _workspace.current.ask(
		"complete_expression", {"at": _field.at, "before": before}
	)
	_replaces = found.replaces
	var is_wanted := _replaces > 0 or before.right(1) in [".", "'"]
	var options: Array = found.options.slice(0, MAX_SUGGESTIONS) if is_wanted else []
	_offer(options.map(func(it: Dictionary) -> String: return it.text))


func _offer(texts: Array) -> void:
	_suggestions.clear()
	for text: String in texts:
		_suggestions.add_item(text)
	_suggestions.custom_minimum_size.y = Look.pixels(26 * mini(texts.size(), 6) + 10)
	_suggestions.visible = not texts.is_empty()


func _accept(index: int) -> void:
	var text := _suggestions.get_item_text(index)
	_suggestions.hide()
	if _is_expression():
		_line.delete_text(_line.caret_column - _replaces, _line.caret_column)
		_line.insert_text_at_caret(text)
	else:
		_line.text = text
		flush()


func _on_key(event: InputEvent) -> void:
	if not (_suggestions.visible and event is InputEventKey and event.is_pressed()):
		return
	var chosen := _suggestions.get_selected_items()
	var index := chosen[0] if chosen else -1
	match (event as InputEventKey).keycode:
		KEY_DOWN, KEY_UP:
			var step := 1 if event.keycode == KEY_DOWN else -1
			_suggestions.select(posmod(index + step, _suggestions.item_count))
			_suggestions.ensure_current_is_visible()
		KEY_TAB:
			_accept(maxi(index, 0))
		KEY_ENTER when index >= 0:
			_accept(index)
		KEY_ESCAPE:
			_suggestions.hide()
		_:
			return
	_line.accept_event()
