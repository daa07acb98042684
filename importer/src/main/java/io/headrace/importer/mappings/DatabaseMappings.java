package io.headrace.importer.mappings;

import io.headrace.engine.value.FieldPath;
import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Options;
import io.headrace.importer.draft.Parameters;
import io.headrace.importer.draft.Step;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The stages that write to a database or look rows up in one. */
final class DatabaseMappings {
    /** Holds a looked-up row, until its columns have been moved to their fields. */
    private static final String ROW = "/_row";

    private static final Pattern BOUND_VALUE = Pattern.compile("(')?(" + Parameters.EXPRESSION.pattern() + ")(')?");

    private DatabaseMappings() {}

    static void producer(Options options, Draft draft) {
        Map<String, String> moves = new LinkedHashMap<>();
        columns(options.rows("columnNames"), draft)
                .forEach((column, field) -> moves.put(field, FieldPath.stepTo(column)));
        moves.entrySet().removeIf(move -> move.getKey().equals(move.getValue()));
        if (!moves.isEmpty()) {
            draft.addStage("rename").put("fields", moves).put("overwrite", true);
        }
        Step step = connect(options, draft, draft.addTarget("jdbc"), true)
                .put("schema", options.expression("schema"))
                .put("table", options.expression("tableNameTemplate|tableName"))
                .put("defaultOperation", Expressions.lower(options.choice("defaultOperation", "INSERT")));
        splitTableName(step);
        options.skip("rollbackOnError");
        noteUnsupportedOperations(options, draft);
        draft.note(
                "A field for which the table has no column fails its record. Add a keep stage, or set 'drift: true'.");
    }

    static void tee(Options options, Draft draft) {
        Step step = connect(options, draft, draft.addStage("jdbc-insert"), true)
                .put("schema", options.expression("schema"))
                .put("table", options.expression("tableNameTemplate"))
                .put("columns", columns(options.rows("customMappings"), draft))
                .put("generated", columns(options.rows("generatedColumnMappings"), draft));
        splitTableName(step);
        options.choice("defaultOperation", "INSERT", Map.of("INSERT", true));
        options.skip("rollbackOnError|unsupportedAction");
        draft.note("The stage inserts every record, whatever its sdc.operation.type.");
    }

    static void executor(Options options, Draft draft) {
        connect(options, draft, draft.addTarget("sql"), true)
                .put(
                        "statements",
                        options.list("queries|query").stream()
                                .map(text -> draft.expression(tidy(text)))
                                .toList())
                .put("events", !draft.stage().eventLanes().isEmpty());
        draft.note(
                "A record's values never become SQL. In quotes they are bound, and elsewhere they must be names or numbers.");
    }

    static void lookup(Options options, Draft draft) {
        List<String> keys = new ArrayList<>();
        String query = BOUND_VALUE
                .matcher(draft.expression(tidy(options.choice("query", ""))))
                .replaceAll(found -> {
                    if (!draft.needsRecord(found.group(2))) {
                        return Matcher.quoteReplacement(found.group());
                    }
                    if ((found.group(1) == null) != (found.group(3) == null)) {
                        draft.undecided(
                                "A record's value is part of a longer SQL string. Build the whole string in 'key'.");
                    }
                    keys.add(found.group(2));
                    return "?";
                });
        Step database = connect(options, draft, new Step(Step.Role.STAGE, "", null), false)
                .put("query", query);
        boolean isCached = options.flag("cacheConfig.enabled", false);
        database.put("cacheFor", isCached ? null : "0s");
        boolean mustFind =
                options.choice("missingValuesBehavior", "PASS_RECORD_ON").equals("SEND_TO_ERROR");
        draft.addStage("lookup")
                .put("key", keys)
                .put("into", ROW)
                .put("onMissing", mustFind ? "error" : "pass")
                .put("jdbc", database.keys());
        if (!mustFind) {
            draft.addStage("remove").put("fields", List.of(ROW)).put("where", "${f:value() == null}");
        }
        Map<String, String> moves = new LinkedHashMap<>();
        columns(options.rows("columnMappings"), draft)
                .forEach((column, field) -> moves.put(ROW + FieldPath.stepTo(column), field));
        if (!moves.isEmpty()) {
            draft.addStage("rename").put("fields", moves).put("overwrite", true);
        }
        draft.addStage("rename")
                .put("fields", Map.of(ROW, "/"))
                .put("merge", true)
                .put("overwrite", true);
        options.choice("multipleValuesBehavior", "FIRST_ONLY", Map.of("FIRST_ONLY", true));
        draft.note("A query that finds several rows fails the record. Add LIMIT 1 to take the first."
                + (isCached ? " An answer is reused for a minute, unless you set 'cacheFor'." : ""));
    }

    static void noteUnsupportedOperations(Options options, Draft draft) {
        if (options.choice("unsupportedAction", "").equals("USE_DEFAULT")) {
            draft.note("A record with an unknown operation code fails, and does not get the default operation.");
        }
    }

    /** Sets the URL and the login. {@code writes} says whether the step needs a database that Headrace can write to. */
    static Step connect(Options options, Draft draft, Step step, boolean writes) {
        String written = options.choice("connectionString", "");
        String resolved = draft.resolve(written);
        StringBuilder url = new StringBuilder(draft.constant(written));
        boolean hasQuery = resolved.contains("?");
        for (Map.Entry<String, String> property :
                options.pairs("driverProperties", draft::constant).entrySet()) {
            url.append(resolved.matches("jdbc:(sqlserver|db2|h2):.*") ? ';' : hasQuery ? '&' : '?')
                    .append(property.getKey())
                    .append('=')
                    .append(property.getValue());
            hasQuery = true;
        }
        step.put("url", url.toString());
        if (resolved.matches("jdbc:(?!postgresql|mysql|mariadb|sqlite)\\w+:.*")) {
            if (writes) {
                draft.undecided(
                        "Headrace writes only to PostgreSQL, MySQL, MariaDB and SQLite. Use one of those, or the iceberg target.");
            } else {
                draft.note("Put the database's JDBC driver in the folder 'drivers' beside 'bin'.");
            }
        }
        if (options.flag("useCredentials", true)) {
            step.put("user", options.text("username")).put("password", options.secret("password"));
        }
        options.skip("username|password");
        return step;
    }

    /** The statement, with the line ends of a YAML block. */
    static String tidy(String sql) {
        return sql.strip().replace("\r\n", "\n");
    }

    /** Older versions have the schema in the table's name. */
    private static void splitTableName(Step step) {
        String[] parts = String.valueOf(step.keys().get("table")).split("\\.", -1);
        if (!step.keys().containsKey("schema") && parts.length == 2 && (parts[0] + parts[1]).matches("\\w+")) {
            step.put("schema", parts[0]).put("table", parts[1]);
        }
    }

    /** Field paths by column name. */
    private static Map<String, String> columns(List<Options> rows, Draft draft) {
        Map<String, String> fields = new LinkedHashMap<>();
        for (Options row : rows) {
            String column = row.text("columnName");
            String field = row.path("field");
            if (column != null && field != null) {
                if (fields.containsValue(field)) {
                    draft.undecided("The field " + field + " fills two columns. Copy it with an expression stage.");
                }
                fields.put(column, field);
            }
        }
        return fields;
    }
}
