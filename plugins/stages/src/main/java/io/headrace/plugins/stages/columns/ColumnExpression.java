package io.headrace.plugins.stages.columns;

import io.headrace.kit.config.Verbatim;
import java.util.Locale;

/** A column expression that is known to be well formed. Safe for any thread. */
public final class ColumnExpression implements Verbatim {
    final Term term;
    private final String text;

    private ColumnExpression(String text) {
        this.text = text;
        this.term = Grammar.compile(text);
    }

    public static ColumnExpression parse(String text) {
        return new ColumnExpression(text);
    }

    /** Whether it may turn a delete into an update. */
    public boolean hasIndicator() {
        return text.replaceAll("'[^']*'", "").toUpperCase(Locale.ROOT).contains("$OPERATION_INDICATOR");
    }

    @Override
    public String toString() {
        return text;
    }
}
