@tool
extends HSplitContainer
## The debugger's tab: the live characters, and the state and history of the selected character.

signal asked(character: int)

const SECONDS_BETWEEN_REPORTS := 0.25
const MAX_HISTORY := 300
## These records repeat in each frame while a condition is false, so only the latest is shown.
const REPEATING: Array[String] = ["passed", "rejected", "blocking", "lost"]

var _characters := _table("Characters", ["Character", "State"])
var _now := _table("Now", ["Now"])
var _history := _table("History", ["Time", "What", "Why"])
var _chosen := 0
var _last_record := ""
var _long_numbers := RegEx.create_from_string("(\\.\\d\\d)\\d+")


func _init() -> void:
	var right := HSplitContainer.new()
	right.size_flags_horizontal = SIZE_EXPAND_FILL
	right.size_flags_stretch_ratio = 4.5
	_history.size_flags_stretch_ratio = 2.6
	_history.set_column_expand(0, false)
	_history.set_column_custom_minimum_width(0, 6 * get_theme_default_font_size())
	_history.set_column_expand_ratio(1, 2)
	_history.set_column_expand_ratio(2, 5)
	add_child(_characters)
	add_child(right)
	right.add_child(_now)
	right.add_child(_history)
	_characters.item_selected.connect(_choose)
	var timer := Timer.new()
	timer.wait_time = SECONDS_BETWEEN_REPORTS
	timer.autostart = true
	timer.timeout.connect(_ask)
	add_child(timer)


func clear() -> void:
	_chosen = 0
	for table: Tree in [_characters, _now, _history]:
		_resize(table.get_root(), 0)


func show_report(report: Dictionary) -> void:
	var rows := _resize(_characters.get_root(), report.characters.size())
	for at in rows.size():
		var character: Array = report.characters[at]
		_fill(rows[at], character.slice(1, 3))
		rows[at].set_metadata(0, character[0])
		rows[at].set_tooltip_text(0, character[3])
		if character[0] == _chosen or _chosen == 0:
			rows[at].select(0)
	rows = _resize(_now.get_root(), report.parts.size())
	for at in rows.size():
		_fill(rows[at], [report.parts[at][0]])
		var lines := _resize(rows[at], report.parts[at][1].size())
		for line in lines.size():
			_fill(lines[line], [report.parts[at][1][line]])
	var records: PackedStringArray = report.records
	for line in records.slice(records.rfind(_last_record) + 1):
		_add_record(JSON.parse_string(line))
		_last_record = line


func _ask() -> void:
	if is_visible_in_tree():
		asked.emit(_chosen)


func _choose() -> void:
	var character: int = _characters.get_selected().get_metadata(0)
	if character != _chosen:
		_chosen = character
		_resize(_history.get_root(), 0)


func _add_record(record: Dictionary) -> void:
	# A tree's enters and exits are left out, because its transition record implies them.
	if record.kind in ["outline", "exit"] or (record.kind == "enter" and record.part == "tree"):
		return
	var root := _history.get_root()
	var what := _what(record)
	for old in root.get_children() if record.kind in REPEATING else []:
		if old.get_text(1) == what:
			old.free()
	var row := root.create_child(0)
	_fill(row, ["%.2f s" % record.time, what, _why(record)])
	if record.kind == "transition":
		row.set_custom_color(1, get_theme_color("accent_color", "Editor"))
	_resize(root, mini(root.get_child_count(), MAX_HISTORY))


func _what(record: Dictionary) -> String:
	if record.kind == "transition":
		var end: String = record.get("selected", record.get("status", ""))
		return "%s → %s" % [record.get("from", ""), end]
	if "to" in record:
		return "not to %s" % record.to
	for key: String in ["task", "ability", "what", "event", "clip", "text", "state", "status"]:
		if key in record:
			return "%s %s" % [record.kind, record[key]]
	return record.kind


func _why(record: Dictionary) -> String:
	if "condition" in record:
		var values: Dictionary = record.values
		var read := values.keys().map(
			func(it: String) -> String: return "%s is %s" % [it, values[it]]
		)
		return "needs " + "; ".join([record.condition] + read + record.get("because", []))
	if "winner" in record:
		return "lost to %s" % record.winner
	if record.kind == "transition":
		return ("on %s  %s" % [record.on, record.get("place", "").get_file()]).strip_edges()
	return str(record.get("reason", record.get("payload", record.get("status", ""))))


func _fill(row: TreeItem, texts: Array) -> void:
	for column in texts.size():
		row.set_text(column, _long_numbers.sub(texts[column], "$1", true))


## Rows are reused, so that a report moves neither the selection nor the scroll bar.
func _resize(parent: TreeItem, count: int) -> Array[TreeItem]:
	while parent.get_child_count() > count:
		parent.get_child(parent.get_child_count() - 1).free()
	while parent.get_child_count() < count:
		parent.create_child()
	return parent.get_children()


static func _table(title: String, columns: Array[String]) -> Tree:
	var table := Tree.new()
	table.name = title
	table.columns = columns.size()
	table.column_titles_visible = true
	table.hide_root = true
	table.select_mode = Tree.SELECT_ROW
	table.auto_translate_mode = Node.AUTO_TRANSLATE_MODE_DISABLED
	table.size_flags_horizontal = SIZE_EXPAND_FILL
	table.create_item()
	for column in columns.size():
		table.set_column_title(column, columns[column])
		table.set_column_title_alignment(column, HORIZONTAL_ALIGNMENT_LEFT)
		table.set_column_clip_content(column, true)
	return table
