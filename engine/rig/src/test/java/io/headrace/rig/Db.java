package io.headrace.rig;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;

/** A database that a test talks to with its own driver. */
public record Db(String url, String user) {
    public static Db sqlite(Path file) {
        return new Db("jdbc:sqlite:" + file, "");
    }

    /** Its keys for a source's or target's config. */
    public String yaml() {
        return "url: '" + url + "'" + (user.isEmpty() ? "" : ", user: " + user);
    }

    public boolean isPostgres() {
        return url.startsWith("jdbc:postgresql");
    }

    public boolean isMySql() {
        return url.startsWith("jdbc:mariadb");
    }

    public String name() {
        return url.replaceFirst("\\?.*", "").replaceFirst(".*/", "");
    }

    public Connection connect() throws SQLException {
        return DriverManager.getConnection(url, user, "");
    }

    /** Runs statements on one connection. */
    public Db run(String... statements) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            for (String sql : statements) {
                statement.execute(sql);
            }
            return this;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    /** Each row's values, joined by bars. */
    public List<String> rows(String query) {
        try (Connection connection = connect();
                Statement statement = connection.createStatement();
                ResultSet result = statement.executeQuery(query)) {
            List<String> rows = new ArrayList<>();
            while (result.next()) {
                StringJoiner row = new StringJoiner("|");
                for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
                    row.add(
                            result.getObject(i) instanceof byte[] bytes
                                    ? HexFormat.of().formatHex(bytes)
                                    : result.getString(i));
                }
                rows.add(row.toString());
            }
            return rows;
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    public String one(String query) {
        return rows(query).get(0);
    }

    /** Waits for a query, whose table may be yet to come, to give these rows. */
    public void awaitRows(String query, String... rows) {
        await().atMost(Duration.ofMinutes(1))
                .pollInterval(Duration.ofMillis(50))
                .ignoreException(IllegalStateException.class)
                .untilAsserted(() -> assertThat(rows(query)).containsExactly(rows));
    }
}
