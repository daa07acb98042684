package io.headrace.app.oracle;

import static java.util.stream.Collectors.joining;

import io.headrace.rig.Db;
import io.headrace.rig.DbServer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** The application's connection to one seed's source. It keeps a script of the SQL that it ran. */
final class Session implements AutoCloseable {
    private static final Pattern KEEPS_SCHEMA = Pattern.compile("INSERT|UPDATE|DELETE|BEGIN|COMMIT|SAVEPOINT|XA|SET");

    /** PostgreSQL's states for a syntax error, a lock timeout, and a write that a publication forbids. */
    private static final Set<String> FATAL_STATES = Set.of("42601", "55P03", "55000", "42P10");

    /** MySQL's codes for a syntax error and a lock timeout. */
    private static final Set<Integer> FATAL_CODES = Set.of(1064, 1205);

    final DbServer server;
    final boolean isPostgres;

    /** From version 18, PostgreSQL cannot publish a table that has a generated column and identity full. */
    final boolean mayPublishGenerated;

    private final Connection connection;
    private final boolean quotesEveryName;
    private final StringBuilder script = new StringBuilder();
    private List<Table> tables = List.of();
    private boolean isCatalogStale = true;

    /** The source refused a statement for an ordinary reason, such as a duplicate key. */
    static final class Rejected extends RuntimeException {
        Rejected(SQLException cause) {
            super(cause.getMessage().lines().findFirst().orElse(""), cause);
        }
    }

    Session(DbServer server, Db db, boolean quotesEveryName) throws SQLException {
        this.server = server;
        this.isPostgres = db.isPostgres();
        this.quotesEveryName = quotesEveryName;
        connection = db.connect();
        mayPublishGenerated = !isPostgres || connection.getMetaData().getDatabaseMajorVersion() < 18;
        if (isPostgres) {
            run("SET lock_timeout = '60s'");
            run("SET TIME ZONE 'America/St_Johns'");
            run("SELECT setseed(0)");
        } else {
            run("SET lock_wait_timeout = 60, time_zone = '-03:30'");
        }
        if (server == DbServer.MARIADB) {
            run("SET system_versioning_alter_history = KEEP");
        }
    }

    /** @throws Rejected unless the refusal shows a fault in the generator, or harm that capture did to the source */
    void run(String sql) {
        isCatalogStale |= !KEEPS_SCHEMA.matcher(sql).lookingAt();
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(sql);
            script.append(sql).append(";\n");
        } catch (SQLException e) {
            note("Rejected: " + sql + "\n" + e.getMessage());
            String state = String.valueOf(e.getSQLState());
            if (FATAL_STATES.contains(state) || FATAL_CODES.contains(e.getErrorCode()) || state.startsWith("08")) {
                throw new IllegalStateException(
                        "The source must not refuse the script's last statement: " + e.getMessage(), e);
            }
            throw new Rejected(e);
        }
    }

    /** The first column of a query's rows. */
    List<String> query(String sql) {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(sql)) {
            List<String> values = new ArrayList<>();
            while (row.next()) {
                values.add(row.getString(1));
            }
            return values;
        } catch (SQLException e) {
            if (String.valueOf(e.getSQLState()).startsWith("40")) { // A deadlock with a load.
                throw new Rejected(e);
            }
            throw new IllegalStateException(sql, e);
        }
    }

    List<Table> tables() {
        if (isCatalogStale) {
            try {
                tables = Catalog.read(connection, isPostgres);
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
            isCatalogStale = false;
        }
        return tables;
    }

    Optional<Table> find(String name) {
        return tables().stream().filter(table -> table.name().equals(name)).findFirst();
    }

    Table table(String name) {
        return find(name).orElseThrow(Dice.NoCandidate::new);
    }

    String quote(String name) {
        String mark = isPostgres ? "\"" : "`";
        return quotesEveryName || !name.matches("[a-z0-9_]+") ? mark + name + mark : name;
    }

    String quote(List<String> names) {
        return names.stream().map(this::quote).collect(joining(", "));
    }

    String literal(String text) {
        return "'" + (isPostgres ? text : text.replace("\\", "\\\\")).replace("'", "''") + "'";
    }

    void note(String text) {
        text.lines().forEach(line -> script.append("-- ").append(line).append('\n'));
    }

    String script() {
        return script.toString();
    }

    @Override
    public void close() throws SQLException {
        connection.close();
    }
}
