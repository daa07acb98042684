package io.headrace.importer.mappings;

import io.headrace.engine.Names;
import io.headrace.engine.value.FieldPath;
import io.headrace.importer.draft.Draft;
import io.headrace.importer.draft.Options;
import io.headrace.importer.draft.Parameters;
import io.headrace.importer.draft.Step;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The stages that write to a database or look rows up in one. */
final class DatabaseMappings {
    private static final String OTHER_DATABASE = "jdbc:(?!postgresql|mysql|mariadb|sqlite)\\w+:.*";

    /** Holds a looked-up row, until its columns have been moved to their fields. */
    private static final String ROW = "/_row";

    /** An expression, or a string of SQL, which may hold expressions. */
    private static final String STRING_OR_EXPRESSION =
            "'(?:" + Parameters.EXPRESSION.pattern() + "|''|[^'])*+'|" + Parameters.EXPRESSION.pattern();

    private static final Pattern VALUE = Pattern.compile(STRING_OR_EXPRESSION);
    private static final Pattern STATEMENT =
            Pattern.compile("(?:" + STRING_OR_EXPRESSION + "|\\$(\\w*)\\$(?s:.*?)\\$\\1\\$|--[^\\n]*|[^;])++");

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
        step.put("preconditions", List.of("${record:attributeOrDefault('sdc.operation.type', '1') == '1'}"));
        draft.note("The stage only inserts, so a precondition fails a record that asks for an update or a delete.");
    }

    static void executor(Options options, Draft draft) {
        connect(options, draft, draft.addTarget("sql"), true)
                .put(
                        "statements",
                        options.list("queries|query").stream()
                                .flatMap(text -> statements(text, draft))
                                .toList())
                .put("events", !draft.stage().eventLanes().isEmpty());
        draft.note(
                "A record's values never become SQL. In quotes they are bound, and elsewhere they must be names or numbers.");
    }

    /** Cuts a text at its semicolons. Outside quotes the target takes only names, so other parameters are written out. */
    private static Stream<String> statements(String text, Draft draft) {
        String filled = draft.fill(tidy(text), value -> !value.matches("[\\w.]+"));
        if (filled.startsWith("${")) {
            draft.undecided(
                    "A statement cannot come from a record, since a record's values never become SQL. Write the statement out.");
        }
        boolean hasBody = filled.matches("(?is).*\\bbegin\\b.*\\bend\\b.*");
        return (hasBody
                        ? Stream.of(filled)
                        : STATEMENT.matcher(filled).results().map(MatchResult::group))
                .filter(statement -> !statement.isBlank())
                .map(statement -> draft.expression(statement.strip()));
    }

    static void lookup(Options options, Draft draft) {
        List<String> keys = new ArrayList<>();
        String query = VALUE.matcher(
                        draft.expression(tidy(options.choice("query", "")).replaceFirst(";$", "")))
                .replaceAll(found -> {
                    String value = found.group();
                    if (!draft.needsRecord(value)) {
                        return Matcher.quoteReplacement(value);
                    }
                    keys.add(value.startsWith("'") ? value.substring(1, value.length() - 1) : value);
                    return "?";
                });
        Step database = connect(options, draft, new Step(Step.Role.STAGE, "", null), false);
        boolean isLimited = query.matches("(?is).*\\b(limit|top|fetch|rownum)\\b.*");
        if (!isLimited
                && draft.resolve(String.valueOf(database.keys().get("url"))).matches(OTHER_DATABASE)) {
            draft.undecided(
                    "StreamSets takes the first row, and here several rows fail the record. Limit the query to one row.");
        }
        database.put(
                "query",
                isLimited ? query : query + (query.contains("\n") || query.contains("--") ? "\n" : " ") + "LIMIT 1");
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
        if (isCached) {
            draft.note("An answer is reused for a minute, unless you set 'cacheFor'.");
        }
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
        if (resolved.matches(OTHER_DATABASE)) {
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
                if (!row.choice("defaultValue", "").isEmpty()
                        || !row.choice("dataType", "USE_COLUMN_TYPE").equals("USE_COLUMN_TYPE")) {
                    row.skip("dataType");
                    draft.undecided("The default value or type of the column " + Names.quote(column)
                            + " was not carried over. Set " + field + " with an expression or convert stage.");
                }
                fields.put(column, field);
            }
        }
        return fields;
    }
}
