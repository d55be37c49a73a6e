@tool
extends Control
## Draws the library's `Graph`. Dragging pans, the wheel zooms, and a click selects.

const Look := preload("look.gd")
const Workspace := preload("workspace.gd")
## The library's lengths suit this size of font, and this height of a line.
const FONT_SIZE := 14
const LINE := 20.0
const PADDING := 14.0
const MIN_ZOOM := 0.03
const MIN_ZOOM_FOR_TEXT := 0.3

var _workspace: Workspace
var _graph := {"boxes": [], "arrows": []}
var _active := []
var _zoom := 1.0
var _offset := Vector2.ZERO
## The view fits the whole graph until the user moves the view.
var _is_fitted := true
var _shown: Object


func _init(workspace: Workspace) -> void:
	_workspace = workspace
	name = "Graph"
	clip_contents = true
	focus_mode = FOCUS_CLICK
	resized.connect(_fit)
	workspace.selected.connect(queue_redraw)


func refresh() -> void:
	var source := _workspace.current
	if is_visible_in_tree() and source:
		_graph = source.ask("graph")
		_is_fitted = _is_fitted or _shown != source
		_shown = source
		_fit()


func show_active(paths: Array) -> void:
	if paths != _active:
		_active = paths
		queue_redraw()


## Returns where the state with this path is drawn.
func get_state_rect(path: String) -> Rect2:
	for box: Dictionary in _graph.boxes:
		if box.path == path:
			return _to_view() * _rect(box)
	return Rect2()


func _to_view() -> Transform2D:
	return Transform2D(0.0, Vector2.ONE * _zoom, 0.0, _offset)


func _fit() -> void:
	if _is_fitted and _graph.boxes:
		var whole := _rect(_graph.boxes[0]).size
		var ratios := size / (whole + Vector2.ONE * PADDING)
		_zoom = clampf(minf(ratios.x, ratios.y), MIN_ZOOM, EditorInterface.get_editor_scale())
		_offset = (size - whole * _zoom) / 2.0
	queue_redraw()


func _gui_input(event: InputEvent) -> void:
	var click := event as InputEventMouseButton
	if event is InputEventMouseMotion and event.button_mask != 0:
		_move(event.relative, 1.0, Vector2.ZERO)
	elif event is InputEventPanGesture:
		_move(-event.delta * LINE, 1.0, Vector2.ZERO)
	elif event is InputEventMagnifyGesture:
		_move(Vector2.ZERO, event.factor, event.position)
	elif click and click.pressed:
		match click.button_index:
			MOUSE_BUTTON_WHEEL_UP:
				_move(Vector2.ZERO, 1.15, click.position)
			MOUSE_BUTTON_WHEEL_DOWN:
				_move(Vector2.ZERO, 1.0 / 1.15, click.position)
			MOUSE_BUTTON_LEFT when click.double_click:
				_is_fitted = true
				_fit()
			MOUSE_BUTTON_LEFT:
				_select_at(_to_view().affine_inverse() * click.position)


func _move(shift: Vector2, factor: float, centre: Vector2) -> void:
	var zoom := clampf(_zoom * factor, MIN_ZOOM, 4.0)
	_offset = centre + (_offset - centre) * zoom / _zoom + shift
	_zoom = zoom
	_is_fitted = false
	queue_redraw()


func _select_at(point: Vector2) -> void:
	var found := []
	for box: Dictionary in _graph.boxes:
		found = [box.at] if _rect(box).has_point(point) else found
	for arrow: Dictionary in _graph.arrows:
		found = [arrow.at] if arrow.label and _label_rect(arrow).has_point(point) else found
	_workspace.select(found)


func _draw() -> void:
	draw_style_box(get_theme_stylebox("panel", "Tree"), Rect2(Vector2.ZERO, size))
	draw_set_transform_matrix(_to_view())
	var in_view := _to_view().affine_inverse() * Rect2(Vector2.ZERO, size)
	var selection: Array = _workspace.current.selection if _workspace.current else []
	for box: Dictionary in _graph.boxes:
		if in_view.intersects(_rect(box)):
			_draw_box(box, box.at in selection)
	for arrow: Dictionary in _graph.arrows:
		_draw_arrow(arrow, arrow.at in selection)
	for arrow: Dictionary in _graph.arrows if _zoom > MIN_ZOOM_FOR_TEXT else []:
		if arrow.label:
			var rect := _label_rect(arrow)
			draw_rect(rect, Look.colour("base"))
			_draw_text(rect.position + Vector2(3, 0), arrow.label, "main", Look.colour("accent"))


func _draw_box(box: Dictionary, is_selected: bool) -> void:
	var ink := Look.colour("font") * Color(1, 1, 1, 1.0 if box.enabled else 0.4)
	var is_active: bool = box.path in _active
	var style := StyleBoxFlat.new()
	style.bg_color = Color(Look.colour("success"), 0.15) if is_active else Color(ink, 0.05)
	style.border_color = Look.colour("success") if is_active else Color(ink, 0.35)
	style.border_color = Look.colour("accent") if is_selected else style.border_color
	style.set_border_width_all(2 if is_selected or is_active else 1)
	style.set_corner_radius_all(6)
	draw_style_box(style, _rect(box))
	for index: int in box.lines.size() if _zoom > MIN_ZOOM_FOR_TEXT else 0:
		var at := _rect(box).position + Vector2(PADDING, PADDING / 2.0 + index * LINE)
		_draw_text(at, box.lines[index], "main" if index else "bold", Look.faint() if index else ink)


func _draw_arrow(arrow: Dictionary, is_selected: bool) -> void:
	var points := PackedVector2Array(arrow.points.map(_point))
	if points.size() < 2:
		return
	var ink := Look.colour("accent") if arrow.label else Look.faint()
	draw_polyline(points, ink, 3.0 if is_selected and arrow.label else 1.2, true)
	var back := points[-1].direction_to(points[-2]) * 10.0
	var corners := [points[-1], points[-1] + back.rotated(0.4), points[-1] + back.rotated(-0.4)]
	draw_primitive(corners, [ink, ink, ink], [])


func _draw_text(at: Vector2, line: String, font: String, ink: Color) -> void:
	var baseline := at + Vector2(0, FONT_SIZE + 1)
	var face := get_theme_font(font, "EditorFonts")
	draw_string(face, baseline, line, HORIZONTAL_ALIGNMENT_LEFT, -1, FONT_SIZE, ink)


func _label_rect(arrow: Dictionary) -> Rect2:
	var face := get_theme_font("main", "EditorFonts")
	var width := face.get_string_size(arrow.label, HORIZONTAL_ALIGNMENT_LEFT, -1, FONT_SIZE).x
	var extent := Vector2(width + 6.0, LINE)
	return Rect2(_point(arrow.label_centre) - extent / 2.0, extent)


static func _point(pair: Array) -> Vector2:
	return Vector2(pair[0], pair[1])


static func _rect(box: Dictionary) -> Rect2:
	return Rect2(_point(box.position), _point(box.size))
