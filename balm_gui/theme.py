"""Light and dark: the colours, the style sheet and the icons."""

from dataclasses import asdict, dataclass
from functools import cache
from string import Template

from PySide6.QtCore import QByteArray, QObject, Qt, Signal
from PySide6.QtGui import QAction, QColor, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QApplication, QWidget

from balm_core import paths


@dataclass(frozen=True)
class Colors:
    window: str
    card: str
    border: str
    hover: str
    text: str
    muted: str
    faint: str
    accent: str
    match: str  # behind the current sentence
    doubt: str  # behind an uncertain word, with more or less opacity
    warning: str
    notice: str  # behind a message
    danger: str  # a fault
    alarm: str  # behind a fault


LIGHT = Colors(
    window="#f3f4f6", card="#ffffff", border="#d9dde3", hover="#e9ecf0", text="#1b1f27", muted="#5d6675",
    faint="#aab1bc", accent="#0f766e", match="#dcf3f0", doubt="#f59e0b", warning="#b45309", notice="#fff7e6",
    danger="#be123c", alarm="#ffecef",
)  # fmt: skip
DARK = Colors(
    window="#17191e", card="#21242b", border="#363b45", hover="#2e323b", text="#e8eaee", muted="#9ba3b1",
    faint="#59606d", accent="#4fd1c0", match="#1c403f", doubt="#c2710c", warning="#f5b74e", notice="#33290f",
    danger="#ff8c9c", alarm="#3d2028",
)  # fmt: skip


class Theme(QObject):
    """Follows the system, unless `mode` is "light" or "dark"."""

    changed = Signal()

    def __init__(self, app: QApplication, mode: str, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._app = app
        # Restyling a window takes a sixth of the time that restyling the application does.
        self._styled = parent if isinstance(parent, QWidget) else app
        self._icons: dict[QAction, tuple[str, str]] = {}
        self.mode = mode
        self.colors = LIGHT
        self._apply()
        app.styleHints().colorSchemeChanged.connect(self._apply)

    def set_mode(self, mode: str) -> None:
        self.mode = mode
        self._apply()

    def icon(self, name: str, color: str = "muted") -> QIcon:
        """`color` names a field of `Colors`."""
        return _icon(name, getattr(self.colors, color), self.colors.faint)

    def color(self, name: str) -> QColor:
        return QColor(getattr(self.colors, name))

    def give_icon(self, action: QAction, name: str, color: str = "muted") -> None:
        """Set an icon that changes with the theme."""
        if action not in self._icons:
            action.destroyed.connect(lambda: self._icons.pop(action, None))
        self._icons[action] = name, color
        action.setIcon(self.icon(name, color))
        action.setIconVisibleInMenu(False)

    def _apply(self) -> None:
        system_is_dark = self._app.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.colors = DARK if self.mode == "dark" or (self.mode != "light" and system_is_dark) else LIGHT
        self._app.setPalette(_palette(self.colors))
        sheet = Template(paths.resource("style.qss").read_text(encoding="utf-8"))
        images = {name: paths.resource(f"icons/{name}.svg").as_posix() for name in ("chevron", "ticked")}
        self._styled.setStyleSheet(sheet.substitute(asdict(self.colors), **images))
        for action, (name, color) in self._icons.items():
            action.setIcon(self.icon(name, color))
        self.changed.emit()


@cache
def _icon(name: str, normal: str, disabled: str) -> QIcon:
    drawing = paths.resource(f"icons/{name}.svg").read_text(encoding="utf-8")
    icon = QIcon()
    for mode, tint in ((QIcon.Mode.Normal, normal), (QIcon.Mode.Disabled, disabled)):
        renderer = QSvgRenderer(QByteArray(drawing.replace("currentColor", tint).encode()))
        for size in (18, 36, 54):
            pixmap = QPixmap(size, size)
            pixmap.fill(Qt.GlobalColor.transparent)
            with QPainter(pixmap) as painter:
                renderer.render(painter)
            icon.addPixmap(pixmap, mode)
    return icon


def _palette(colors: Colors) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colors.card), QColor(colors.window))
    for roles, color in (
        ((role.Base,), colors.card),
        ((role.Text, role.WindowText, role.ButtonText), colors.text),
        ((role.PlaceholderText,), colors.muted),
        ((role.Highlight, role.Accent, role.Link), colors.accent),
        ((role.HighlightedText,), colors.card),
    ):
        for own in roles:
            palette.setColor(own, QColor(color))
    for own in (role.Text, role.WindowText, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, own, QColor(colors.faint))
    return palette
