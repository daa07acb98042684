package io.headrace.plugins.jdbc.writing;

import io.headrace.engine.Names;
import io.headrace.engine.RecordFault;
import io.headrace.engine.record.FlowRecord;
import io.headrace.engine.value.FieldType;
import io.headrace.engine.value.Value;
import io.headrace.kit.expression.Evaluator;
import io.headrace.kit.expression.Expression;
import io.headrace.kit.table.Vendor;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A statement with places for a record's values, which can never change the statement's structure. For one thread. */
final class SqlTemplate {
    private static final String NAME = "[\\p{L}_][\\p{L}\\d_]*+";
    private static final Pattern PLAIN =
            Pattern.compile("\\d++(\\.\\d++)?([eE][-+]?\\d++)?|" + NAME + "(?:\\." + NAME + ")*+");
    private static final Pattern NEGATIVE = Pattern.compile("-\\d++(\\.\\d++)?([eE][-+]?\\d++)?");

    /** A piece of a statement. */
    sealed interface SqlPart {}

    /** SQL, or text within a {@link BoundString}, as the config has it. */
    record FixedText(String text) implements SqlPart {}

    /**
     * An expression. Outside a {@link BoundString}, its value is checked and becomes part of the SQL.
     *
     * @param isEnclosed whether it is inside a quoted name or a dollar-quoted body
     */
    record ValuePlace(Expression source, Evaluator value, boolean isEnclosed) implements SqlPart {}

    /** A quoted string that holds an expression, and is bound as one parameter. */
    record BoundString(List<SqlPart> parts) implements SqlPart {}

    /** A record's statement, and how it would read with its parameters written out. */
    record FilledStatement(SqlStatement sql, String shown) {}

    private final List<SqlPart> parts;
    private final Vendor vendor;

    SqlTemplate(List<SqlPart> parts, Vendor vendor) {
        this.parts = parts;
        this.vendor = vendor;
    }

    /** Throws a {@link RecordFault} if a value cannot stand where its expression does. */
    FilledStatement fill(FlowRecord record) {
        StringBuilder sql = new StringBuilder();
        StringBuilder shown = new StringBuilder();
        List<@Nullable Object> values = new ArrayList<>();
        for (SqlPart part : parts) {
            if (part instanceof BoundString string) {
                String text = join(string, record);
                values.add(text);
                sql.append('?');
                shown.append('\'').append(text.replace("'", "''")).append('\'');
            } else {
                String text = part instanceof ValuePlace place ? plain(place, record) : ((FixedText) part).text();
                sql.append(text);
                shown.append(text);
            }
        }
        return new FilledStatement(new SqlStatement(sql.toString(), values), shown.toString());
    }

    private String join(BoundString string, FlowRecord record) {
        StringBuilder text = new StringBuilder();
        for (SqlPart part : string.parts()) {
            text.append(
                    part instanceof ValuePlace place
                            ? textOf(place.value().evaluate(record))
                            : ((FixedText) part).text());
        }
        return text.toString();
    }

    /** MySQL does not read a time with a zone. The session's own zone is UTC. */
    private String textOf(Value value) {
        FieldType type = value.hiddenType();
        return vendor == Vendor.MYSQL && (type == FieldType.DATETIME || type == FieldType.ZONED_DATETIME)
                ? Binding.inUtc(value.string())
                : value.stringAsWritten();
    }

    private static String plain(ValuePlace place, FlowRecord record) {
        Value value = place.value().evaluate(record);
        String text = value.stringAsWritten();
        if (PLAIN.matcher(text).matches()) {
            return text;
        }
        if (!place.isEnclosed() && NEGATIVE.matcher(text).matches()) {
            return "(" + text + ")"; // After a minus in the statement, a bare sign would start a comment.
        }
        throw new RecordFault(
                "SQL_VALUE_INVALID",
                "%s is %s, which is neither a number nor a plain name. To pass it as a value, put the expression in single quotes."
                        .formatted(place.source(), value.isNull() ? "null" : Names.quote(text)));
    }
}
