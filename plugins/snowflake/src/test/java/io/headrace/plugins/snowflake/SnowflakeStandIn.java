package io.headrace.plugins.snowflake;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.headrace.engine.io.Documents;
import io.headrace.rig.Project;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;

/**
 * A stand-in that answers Snowflake's real driver, since no Snowflake server can be installed. DuckDB runs the queries
 * and writes the Parquet files, and the stage is a local folder. It knows only the statements that the sources send.
 */
final class SnowflakeStandIn implements AutoCloseable {
    private static final Pattern COPY =
            Pattern.compile("COPY INTO @~/(\\S+) FROM \\((.*)\\) FILE_FORMAT = \\(TYPE = PARQUET\\) HEADER = TRUE");
    private static final Pattern ON_STAGE = Pattern.compile("(LIST|REMOVE|GET) @~/(\\S+)(?: 'file://(.*)')?");

    final List<String> statements = new CopyOnWriteArrayList<>();
    final List<Object> bindings = new CopyOnWriteArrayList<>();

    /** A statement that matches this is refused as if a privilege were missing. */
    volatile String refused = "";

    /** The result of any statement that reads the table GIVEN, in the driver's wire format. */
    volatile Map<String, Object> given = Map.of();

    /** The session's parameters, which Snowflake repeats in each answer. */
    private volatile List<Map<String, Object>> parameters = List.of();

    private final Path stage;
    private final Connection duck = DriverManager.getConnection("jdbc:duckdb:");
    private final HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);

    SnowflakeStandIn(Path stage, String setUp) throws IOException, SQLException {
        this.stage = Files.createDirectories(stage);
        run("""
                CREATE MACRO TO_VARCHAR(t, f) AS
                  strftime(t::TIMESTAMP, '%Y-%m-%dT%H:%M:%S.%n') || CASE WHEN f LIKE '%TZM' THEN '+00:00' ELSE '' END;
                CREATE SCHEMA PUBLIC;
                """ + setUp);
        server.createContext("/", call -> {
            try (call) {
                byte[] answer = Documents.write(answer(call)).getBytes(UTF_8);
                call.sendResponseHeaders(200, answer.length);
                call.getResponseBody().write(answer);
            }
        });
        server.start();
    }

    int port() {
        return server.getAddress().getPort();
    }

    void run(String sql) throws SQLException {
        try (Statement statement = duck.createStatement()) {
            statement.execute(sql);
        }
    }

    List<Path> staged() throws IOException {
        return Project.filesBelow(stage);
    }

    @Override
    public void close() throws SQLException {
        server.stop(0);
        duck.close();
    }

    static Map<String, Object> column(String name, String type, int precision, int scale) {
        return Documents.object(
                "name",
                name,
                "type",
                type,
                "precision",
                precision,
                "scale",
                scale,
                "nullable",
                true,
                "length",
                100,
                "table",
                "GIVEN",
                "schema",
                "PUBLIC",
                "database",
                "SHOP");
    }

    static Map<String, Object> result(List<Map<String, Object>> columns, List<List<String>> rows) {
        return Documents.object(
                "queryId",
                "1",
                "statementTypeId",
                0x1000,
                "queryResultFormat",
                "json",
                "version",
                1,
                "finalDatabaseName",
                "SHOP",
                "rowtype",
                columns,
                "rowset",
                rows,
                "total",
                rows.size(),
                "returned",
                rows.size());
    }

    private Map<String, Object> answer(HttpExchange call) throws IOException {
        String path = call.getRequestURI().getPath();
        boolean isLogin = path.endsWith("/login-request");
        if (!isLogin && !path.endsWith("/query-request")) {
            return Map.of("success", true);
        }
        boolean isZipped = "gzip".equals(call.getRequestHeaders().getFirst("Content-Encoding"));
        JsonNode body = new ObjectMapper()
                .readTree(isZipped ? new GZIPInputStream(call.getRequestBody()) : call.getRequestBody());
        if (isLogin) {
            return logIn(body.path("data"));
        }
        String sql = body.path("sqlText").asText();
        statements.add(sql);
        body.path("bindings")
                .forEach(binding -> bindings.add(binding.path("value").asText()));
        if (sql.matches(refused)) {
            return Documents.object(
                    "success",
                    false,
                    "code",
                    "003001",
                    "message",
                    "SQL access control error: Insufficient privileges",
                    "data",
                    Map.of("sqlState", "42501"));
        }
        try {
            Map<String, Object> data = new HashMap<>(execute(sql));
            data.put("parameters", parameters);
            return Map.of("success", true, "data", data);
        } catch (SQLException e) {
            return Documents.object(
                    "success", false, "code", "001003", "message", e.getMessage(), "data", Map.of("sqlState", "42000"));
        }
    }

    private Map<String, Object> logIn(JsonNode login) {
        if (!login.path("PASSWORD").asText().equals("sesame")) {
            return Map.of(
                    "success", false, "code", "390100", "message", "Incorrect username or password was specified.");
        }
        Map<String, Object> session = new HashMap<>(Map.of(
                "TIMEZONE", "UTC", "TIMESTAMP_OUTPUT_FORMAT", "DY, DD MON YYYY HH24:MI:SS TZHTZM", "AUTOCOMMIT", true));
        login.path("SESSION_PARAMETERS")
                .properties()
                .forEach(each -> session.put(
                        each.getKey().toUpperCase(Locale.ROOT), each.getValue().asText()));
        parameters = session.entrySet().stream()
                .map(each -> Documents.object("name", each.getKey(), "value", each.getValue()))
                .toList();
        return Map.of(
                "success",
                true,
                "data",
                Documents.object(
                        "token",
                        "t",
                        "masterToken",
                        "m",
                        "masterValidityInSeconds",
                        14_400,
                        "serverVersion",
                        "9.0.0",
                        "sessionId",
                        1,
                        "parameters",
                        parameters,
                        "sessionInfo",
                        Map.of("databaseName", "SHOP", "schemaName", "PUBLIC")));
    }

    private Map<String, Object> execute(String sql) throws SQLException, IOException {
        Matcher copy = COPY.matcher(sql);
        Matcher onStage = ON_STAGE.matcher(sql);
        if (copy.matches()) {
            Path folder = Files.createDirectories(stage.resolve(copy.group(1)));
            run("COPY (" + copy.group(2) + ") TO '" + folder.resolve("data_0_0_0.snappy.parquet")
                    + "' (FORMAT parquet)");
            return texts(List.of("rows_unloaded"), List.of());
        }
        if (onStage.matches()) {
            return onStage(onStage.group(1), onStage.group(2), onStage.group(3));
        }
        if (sql.contains("GIVEN")) {
            return given;
        }
        List<List<String>> rows = new ArrayList<>();
        try (Statement statement = duck.createStatement();
                ResultSet found = statement.executeQuery(sql)) {
            while (found.next()) {
                String type = found.getString(4)
                        .replace("TIMESTAMP WITH TIME ZONE", "TIMESTAMP_TZ")
                        .replaceFirst("^TIMESTAMP$", "TIMESTAMP_NTZ");
                rows.add(List.of(found.getString(1), found.getString(2), found.getString(3), type, "9"));
            }
        }
        return texts(List.of("TABLE_SCHEMA", "TABLE_NAME", "COLUMN_NAME", "DATA_TYPE", "DATETIME_PRECISION"), rows);
    }

    private Map<String, Object> onStage(String command, String prefix, String localFolder) throws IOException {
        List<String> names = staged().stream()
                .map(file -> stage.relativize(file).toString())
                .filter(name -> name.startsWith(prefix))
                .toList();
        if (command.equals("GET")) {
            return Documents.object(
                    "command",
                    "DOWNLOAD",
                    "src_locations",
                    names,
                    "localLocation",
                    localFolder,
                    "parallel",
                    1,
                    "stageInfo",
                    Map.of("locationType", "LOCAL_FS", "location", stage + "/", "creds", Map.of()));
        }
        List<List<String>> rows = new ArrayList<>();
        for (String name : names) {
            rows.add(List.of(name, "" + Files.size(stage.resolve(name))));
            if (command.equals("REMOVE")) {
                Files.delete(stage.resolve(name));
            }
        }
        return texts(List.of("name", "size"), rows);
    }

    private static Map<String, Object> texts(List<String> columns, List<List<String>> rows) {
        return result(columns.stream().map(name -> column(name, "text", 0, 0)).toList(), rows);
    }
}
