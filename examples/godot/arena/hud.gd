extends CanvasLayer
## The score and the keys.

const Arena := preload("arena.gd")
const KEYS := {
	"W A S D": "walk",
	"Mouse": "aim",
	"Click or Space": "swing, or confirm",
	"Q": "aim a fireball",
	"F, C": "frost, bash",
	"E, hold Shift": "dash, sprint",
	"Right click or Esc": "cancel",
	"Hold R": "rewind time",
	"F5, F9": "save, load",
}

var _fading: Tween

@onready var _arena: Arena = get_parent()


func _ready() -> void:
	$Keys.text = _table(KEYS)
	$Status.caster = _arena.get_node("Ring/Player/Caster")
	_arena.announced.connect(_announce)


func _process(_delta: float) -> void:
	$Score.text = _table({"Knockouts": _arena.knockouts, "Spectators": _arena.stands.crowd.count})
	$Tint.visible = _arena.is_rewinding


func _announce(text: String) -> void:
	$News.text = text
	$News.modulate.a = 1.0
	if _fading:
		_fading.kill()
	_fading = create_tween()
	_fading.tween_property($News, "modulate:a", 0.0, 0.5).set_delay(text.length() * 0.12)


func _table(rows: Dictionary) -> String:
	var cells := ""
	for title: String in rows:
		cells += "[cell][color=#f2bd52]%s[/color][/cell][cell]%s[/cell]" % [title, rows[title]]
	return "[table=2]%s[/table]" % cells
