package io.headrace.plugins.stages;

import io.headrace.engine.config.Setting;
import io.headrace.engine.flow.Stage;
import io.headrace.engine.record.Operation;
import io.headrace.engine.record.Route;
import io.headrace.engine.value.FieldPath;
import io.headrace.engine.value.Members;
import io.headrace.engine.value.PatternEditor;
import io.headrace.engine.value.Value;
import io.headrace.plugins.stages.columns.ColumnExpression;
import io.headrace.plugins.stages.columns.ColumnRow;
import java.util.LinkedHashMap;
import java.util.Map;

/** Sets columns from Qlik's column expressions. */
public final class Columns extends BuiltIn<Columns.Config> {
    /** The config of a {@code columns} stage. */
    public record Config(
            @Setting(doc = "Columns to set, by name, in order. Each sees those before it.")
            Map<String, ColumnExpression> set) {
        public Config {
            if (set.isEmpty()) {
                throw new IllegalArgumentException("'set' is required. Name at least one column.");
            }
        }
    }

    public Columns() {
        super(
                "columns",
                Config.class,
                "Sets columns from Qlik's column expressions, which can read the change headers and turn deletes soft.");
    }

    @Override
    public Stage create(Config config, Route route) {
        Map<FieldPath, ColumnExpression> columns = new LinkedHashMap<>();
        config.set().forEach((name, expression) -> columns.put(FieldPath.ROOT.child(name), expression));
        Value update = new Value().set(Operation.UPDATE.code());
        ColumnRow row = new ColumnRow();
        PatternEditor everyColumn = new PatternEditor(FieldPath.parse("/*"));
        boolean softens = config.set().values().stream().anyMatch(ColumnExpression::hasIndicator);
        return (record, out) -> {
            row.begin(record);
            if (softens && row.isDelete()) {
                // A delete that knows only its key may have nulls in the other columns. As an update, those would wipe
                // the row.
                everyColumn.removeIf(record.fields(), Members::isNull);
            }
            if (!row.isTruncate()) {
                columns.forEach((path, expression) -> {
                    Value result = row.evaluate(expression);
                    if (result != null) {
                        record.fields().set(path, result);
                    } else {
                        record.fields().remove(path);
                    }
                });
            }
            if (row.isSoftDelete()) {
                record.attributes().set(Operation.ATTRIBUTE, update);
            }
            out.emit(record);
        };
    }
}
