package io.headrace.plugins.iceberg.rows;

import io.headrace.engine.Names;
import io.headrace.engine.config.Written;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Term;
import org.apache.iceberg.transforms.Transform;
import org.apache.iceberg.transforms.Transforms;

/**
 * One partition field, such as {@code day(at)}.
 *
 * @param function the transform as Iceberg's metadata spells it, such as {@code bucket[16]}
 */
public record PartitionTerm(String column, String function) implements Written {
    private static final Pattern BY_TIME = Pattern.compile("(year|month|day|hour)s?\\(([^(),]+)\\)");
    private static final Pattern BY_NUMBER = Pattern.compile("(bucket|truncate)\\( *([1-9]\\d{0,8}) *,([^(),]+)\\)");

    public static PartitionTerm parse(String text) {
        Matcher time = BY_TIME.matcher(text);
        Matcher number = BY_NUMBER.matcher(text);
        if (time.matches()) {
            return new PartitionTerm(time.group(2).strip(), time.group(1));
        }
        if (number.matches()) {
            return new PartitionTerm(number.group(3).strip(), number.group(1) + "[" + number.group(2) + "]");
        }
        if (text.isBlank() || text.contains("(") || text.contains(")")) {
            throw new IllegalArgumentException(Names.quote(text)
                    + " is not a partition field. Write a column's name, year(COLUMN), month(COLUMN), day(COLUMN), hour(COLUMN),"
                    + " \"bucket(N, COLUMN)\" or \"truncate(N, COLUMN)\". The last two need quotes in a YAML list.");
        }
        return new PartitionTerm(text, "identity");
    }

    public boolean isByTime() {
        return function.matches("year|month|day|hour");
    }

    public Transform<?, ?> transform() {
        return Transforms.fromString(function);
    }

    public Term term() {
        return Expressions.transform(column, transform());
    }

    public boolean describes(PartitionField field, Schema schema) {
        return field.transform().toString().equals(function) && column.equals(schema.findColumnName(field.sourceId()));
    }

    @Override
    public String toString() {
        return function.equals("identity")
                ? column
                : isByTime()
                        ? function + "(" + column + ")"
                        : function.replace('[', '(').replace("]", ", " + column + ")");
    }
}
