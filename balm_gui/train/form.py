"""A recipe's settings: the short form, and the advanced ones folded away."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QFormLayout, QVBoxLayout, QWidget

from balm_gui.state import State
from balm_gui.theme import Theme
from balm_gui.train.draft import Draft
from balm_gui.train.fields import Field, field_for
from balm_gui.train.words import recipe_name
from balm_gui.widgets.basics import Choices, action, button, label, order_tabs, paragraph, row
from trainers.options import Option
from trainers.settings import RECIPES

LABEL_WIDTH = 15  # average characters


class Form(QWidget):
    def __init__(self, draft: Draft, state: State, theme: Theme) -> None:
        super().__init__()
        self._draft, self._state, self._theme = draft, state, theme
        self.fields: dict[str, Field] = {}
        self._recipe = ""
        self.recipes, self.summary = Choices("Recipe"), paragraph(role="muted")
        for recipe in RECIPES:
            self.recipes.addItem(recipe_name(recipe), recipe)
        self.recipes.activated.connect(lambda: draft.set_recipe(self.recipes.currentData()))
        self.unfold_action = action(self, "Advanced", self._fold)
        self.unfold_action.setCheckable(True)
        self.reset_action = action(self, "Reset", lambda: draft.reset(self._options(basic=False)))
        self.reset_action.setToolTip("Put the advanced settings back to their defaults")
        self._reset = button(self.reset_action)
        self._advanced = QWidget()
        self._forms = {True: QFormLayout(), False: QFormLayout(self._advanced)}
        for form in self._forms.values():
            form.setContentsMargins(0, 0, 0, 0)
            form.setVerticalSpacing(8)
            form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._add_row(True, "Recipe", self.recipes)
        self._add_row(True, "", self.summary)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(4, 4, 4, 0)
        layout.addLayout(self._forms[True])
        layout.addLayout(row(button(self.unfold_action, role="fold"), None, self._reset))
        layout.addWidget(self._advanced)
        layout.addStretch()
        # One field at a time, because styling twenty at once would be a stall.
        self._building = QTimer(self, interval=0)
        self._building.timeout.connect(self._build_next)
        draft.filled.connect(self._fill)
        draft.changed.connect(self._count_changes)
        self._fill()
        self._fold()
        self._count_changes()

    @property
    def is_built(self) -> bool:
        return not self._building.isActive()

    def _options(self, basic: bool) -> list[Option]:
        return [option for option in self._draft.options if option.basic == basic]

    def _fill(self) -> None:
        if (recipe := self._draft.recipe) != self._recipe:
            self._recipe = recipe
            self.recipes.setCurrentIndex(self.recipes.findData(recipe))
            self.summary.setText(RECIPES[recipe].__doc__ or "")
            for field in self.fields.values():
                taken = self._forms[field.option.basic].takeRow(field)
                for widget in filter(None, (taken.labelItem.widget(), field)):
                    widget.hide()
                    widget.deleteLater()
            self.fields = {}
            self._building.start()
        for field in self.fields.values():
            field.refresh()

    def _build_next(self) -> None:
        wanted = self._options(basic=True) + self._options(basic=False) * self.unfold_action.isChecked()
        if option := next((own for own in wanted if own.name not in self.fields), None):
            field = field_for(option)(option, self._draft, self._state, self._theme)
            self.fields[option.name] = field
            self._add_row(option.basic, option.title, field)
        else:
            self._building.stop()
            order_tabs(self)

    def _add_row(self, basic: bool, title: str, widget: QWidget) -> None:
        name = label(title)
        name.setMinimumWidth(LABEL_WIDTH * self.fontMetrics().averageCharWidth())
        name.setToolTip(widget.toolTip())
        self._forms[basic].addRow(name, widget)

    def _fold(self) -> None:
        is_open = self.unfold_action.isChecked()
        self._theme.give_icon(self.unfold_action, "unfolded" if is_open else "folded")
        self._advanced.setVisible(is_open)
        self._building.start()

    def _count_changes(self) -> None:
        count = sum(map(self._draft.is_changed, self._options(basic=False)))
        self.unfold_action.setIconText("Advanced" + f" ({count} changed)" * (count > 0))
        self._reset.setVisible(count > 0)
