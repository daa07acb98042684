package io.headrace.kit.expression;

import io.headrace.engine.RecordFault;
import io.headrace.engine.config.Written;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.record.Route;
import io.headrace.kit.config.Restricted;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Text with {@code ${...}} in it, known to be well formed. Safe for any thread; each compiles its own evaluator. */
public final class Expression implements Written, Restricted {
    /** The most corrections tried for a suggestion. Enough for real typing errors, and few enough to stay cheap. */
    private static final int MAX_REPAIRS = 12;

    private final String text;
    private final Scope scope;
    private final Parser parsed;

    private Expression(String text, Scope scope) {
        this.text = text;
        this.scope = scope;
        this.parsed = new Parser(text, scope);
        parsed.template();
    }

    public static Expression parse(String text) {
        return parse(text, Scope.REMOTE);
    }

    /**
     * Throws an {@link IllegalArgumentException} with the column of the first mistake and, if it can, the mended text.
     * In a config's scope the subject is not yet known, so it is checked when the expression is put in its setting.
     */
    public static Expression parse(String text, Scope scope) {
        return scope.folder() == null ? parse(text, scope, Subject.RECORD) : parseForAnySubject(text, scope);
    }

    /** Like {@link #parse(String, Scope)}, and refuses the functions that this subject does not provide. */
    public static Expression parse(String text, Scope scope, Subject subject) {
        Expression expression = parseForAnySubject(text, scope);
        expression.check(subject);
        return expression;
    }

    private static Expression parseForAnySubject(String text, Scope scope) {
        try {
            return new Expression(text, scope);
        } catch (Mistake mistake) {
            String mended = mend(mistake, scope);
            throw new IllegalArgumentException(
                    "column " + (mistake.offset + 1) + ": " + mistake.getMessage()
                            + (mended == null ? "" : " Try: " + mended),
                    mistake);
        }
    }

    /** Evaluates the expressions in a setting's text. They cannot read a record. */
    public static String fill(String text, Scope scope) {
        if (!text.contains("${")) {
            return text;
        }
        Expression expression = parse(text, scope, Subject.RECORD);
        if (expression.parsed.needsRecord) {
            throw new IllegalArgumentException(
                    "this setting is read once, before any record, so it cannot use a record or its time. Use ${env:get('NAME')} or ${runtime:conf('NAME')}.");
        }
        try {
            return expression.compile().evaluate(new FlowRecord(Route.NONE)).string();
        } catch (RecordFault fault) {
            throw new IllegalArgumentException(fault.getMessage(), fault);
        }
    }

    public Evaluator compile() {
        return compile(Subject.RECORD);
    }

    /** Throws an {@link IllegalArgumentException} if the expression needs another subject. */
    public Evaluator compile(Subject subject) {
        check(subject);
        return new Evaluator(text, new Parser(text, scope).template());
    }

    @Override
    public void checkUseIn(RecordComponent setting) {
        EvaluatedFor declared = setting.getAnnotation(EvaluatedFor.class);
        check(declared == null ? Subject.RECORD : declared.value());
    }

    private void check(Subject subject) {
        parsed.needs.forEach((needed, message) -> {
            if (!subject.provides(needed)) {
                throw new IllegalArgumentException(message);
            }
        });
    }

    /** Splits the text into its literal pieces and its single expressions, in order. */
    public List<Expression> pieces() {
        List<Expression> pieces = new ArrayList<>();
        int start = 0;
        for (int end : parsed.pieceEnds) {
            pieces.add(new Expression(text.substring(start, end), scope));
            start = end;
        }
        return pieces;
    }

    @Override
    public String identity() {
        return text + parsed.localValues;
    }

    /** Whether it reads a variable, a runtime value or a file, any of which may be a secret. */
    public boolean readsLocalValues() {
        return !parsed.localValues.isEmpty() || !parsed.namedValues.isEmpty();
    }

    /** The runtime values that it reads by their bare names. Its {@link #identity} leaves them out, because stored state has that. */
    public List<String> namedValues() {
        return List.copyOf(parsed.namedValues);
    }

    /** Whether its value depends on the record or its time. */
    public boolean needsRecord() {
        return parsed.needsRecord;
    }

    /** Whether it is one {@code ${...}} and nothing else, and so keeps its type. */
    public boolean isLone() {
        return parsed.lone;
    }

    /** The finest unit of time among its time parts, such as {@code hh()}, or null if it has none. */
    public @Nullable TimeSlot timeSlot() {
        return parsed.slot;
    }

    @Override
    public String toString() {
        return text;
    }

    private static @Nullable String mend(Mistake first, Scope scope) {
        String candidate = first.repair;
        for (int i = 0; i < MAX_REPAIRS && candidate != null; i++) {
            try {
                new Parser(candidate, scope).template();
                return candidate;
            } catch (Mistake next) {
                if (next.repair == null) {
                    return next.isOfSyntax ? null : candidate;
                }
                candidate = next.repair;
            }
        }
        return null;
    }
}
