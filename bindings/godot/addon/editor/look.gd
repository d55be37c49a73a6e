@tool
extends RefCounted
## Icons, colours and small controls in the editor's own theme.

## The editor's icon for each kind of row, and for each symbol of that kind.
const ICONS := {
	"heading": {"": "Folder"},
	"state":
	{
		"": "CircleShape2D",
		"sequence": "AnimationTrackList",
		"random": "RandomNumberGenerator",
		"weighted": "RandomNumberGenerator",
		"utility": "Sort",
		"history": "History",
		"transitions": "GraphEdit",
		"link": "Instance",
		"subtree": "PackedScene",
	},
	"node":
	{
		"": "Script",
		"wait": "Timer",
		"finish": "StatusSuccess",
		"log": "Info",
		"set": "MemberProperty",
		"set_property": "MemberProperty",
		"send": "Signal",
		"wait_event": "Slot",
		"wait_signal": "Slot",
		"wait_cue": "Slot",
		"parallel": "Instance",
		"loop": "Loop",
		"play": "Play",
		"call": "MemberMethod",
		"move_to": "ToolMove",
		"navigate": "NavigationAgent2D",
		"face": "ToolRotate",
	},
	"transition": {"": "ArrowRight"},
	"declaration":
	{
		"": "Variant",
		"bool": "bool",
		"int": "int",
		"float": "float",
		"vec2": "Vector2",
		"vec3": "Vector3",
		"name": "StringName",
		"object": "Object",
		"tags": "PackedStringArray",
	},
}
## What menus and headings call the members of a key. Any other key is shown as it is spelt.
const TITLES := {"params": "Parameter", "vars": "Variable", "shared": "Shared Variable"}


static func icon(icon_name: String) -> Texture2D:
	return EditorInterface.get_editor_theme().get_icon(icon_name, "EditorIcons")


static func row_icon(kind: String, symbol: String) -> Texture2D:
	return icon(ICONS[kind].get(symbol, ICONS[kind][""]))


static func colour(kind: String) -> Color:
	return EditorInterface.get_editor_theme().get_color(kind + "_color", "Editor")


static func faint() -> Color:
	return Color(colour("font"), 0.7 * colour("font").a)


static func pixels(length: float) -> int:
	return roundi(length * EditorInterface.get_editor_scale())


static func title_of(key: String) -> String:
	return TITLES.get(key, key.trim_suffix("s").capitalize())


## Makes a flat button. An icon follows the theme, and then the title is only a tooltip.
static func button(title: String, icon_name: String, action: Callable) -> Button:
	var made := Button.new()
	made.name = title.to_pascal_case().validate_node_name()
	made.theme_type_variation = "FlatButton"
	made.tooltip_text = title
	made.pressed.connect(action)
	if icon_name:
		var follow := func() -> void: made.icon = icon(icon_name)
		made.theme_changed.connect(follow, CONNECT_DEFERRED)
		follow.call()
	else:
		made.text = title
	return made


## Gives a row this many children. Rows are reused, so neither the selection nor the view moves.
static func resize(parent: TreeItem, count: int) -> Array[TreeItem]:
	var children := parent.get_children()
	while children.size() > count:
		children.pop_back().free()
	while children.size() < count:
		children.append(parent.create_child())
	return children


## Asks for the path of a new file, and passes the path to `create`.
static func ask_for_file(parent: Node, file_name: String, filter: String, create: Callable) -> void:
	var dialog := EditorFileDialog.new()
	dialog.name = "NewFile"
	dialog.file_mode = EditorFileDialog.FILE_MODE_SAVE_FILE
	dialog.add_filter(filter)
	parent.add_child(dialog)
	dialog.current_path = EditorInterface.get_current_directory().path_join(file_name)
	dialog.file_selected.connect(create, CONNECT_DEFERRED)
	dialog.file_selected.connect(dialog.queue_free.unbind(1))
	dialog.canceled.connect(dialog.queue_free)
	dialog.popup_centered_ratio(0.6)


static func write_file(path: String, text: String) -> bool:
	var file := FileAccess.open(path, FileAccess.WRITE)
	if file == null:
		push_error("Cannot write %s: %s" % [path, error_string(FileAccess.get_open_error())])
		return false
	file.store_string(text)
	file.close()
	EditorInterface.get_resource_filesystem().update_file(path)
	return true
