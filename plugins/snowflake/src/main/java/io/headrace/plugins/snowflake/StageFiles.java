package io.headrace.plugins.snowflake;

import io.headrace.kit.files.RemoteFiles;
import io.headrace.kit.files.RemoteFiles.RemoteFile;
import io.headrace.kit.queue.BrokerMessage;
import io.headrace.kit.record.TableAttributes;
import io.headrace.kit.table.TableName;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The files of one unload. A path is {@code headrace/<unload>/<number of the table>/<file>}. */
final class StageFiles implements RemoteFiles {
    /** The SQL has paths in it, so it takes only names that need no quoting. Snowflake's own are such. */
    private static final Pattern PATH = Pattern.compile("headrace/[-\\w]+/(\\d+)/[-\\w.]+$");

    private final Connection connection;
    private final String stage;
    private final String database;
    private final List<TableName> tables;

    private final Path scratch;

    /** {@code tables} has the unloaded tables by their numbers, and the driver downloads into {@code scratch}. */
    StageFiles(Connection connection, String stage, String database, List<TableName> tables, Path scratch) {
        this.scratch = scratch;
        this.connection = connection;
        this.stage = stage;
        this.database = database;
        this.tables = tables;
    }

    /** A named stage puts its own name before each path. An unloaded file never changes, so its path serves as its tag. */
    @Override
    public List<RemoteFile> list(String folder, boolean recursive) throws SQLException {
        List<RemoteFile> files = new ArrayList<>();
        try (Statement statement = connection.createStatement();
                ResultSet listed = statement.executeQuery("LIST " + urlOf(folder))) {
            while (listed.next()) {
                Matcher path = PATH.matcher(listed.getString("name"));
                if (path.find()) {
                    files.add(new RemoteFile(path.group(), listed.getLong("size"), 0, path.group()));
                }
            }
        }
        return files;
    }

    @Override
    public @Nullable RemoteFile find(String path) throws SQLException {
        return list(path, false).stream()
                .filter(file -> file.path().equals(path))
                .findFirst()
                .orElse(null);
    }

    @Override
    public Map<String, String> download(RemoteFile file, OutputStream out) throws SQLException, IOException {
        Path copy = Files.createDirectories(scratch).resolve(file.name());
        String folder =
                scratch.toAbsolutePath().toString().replace("\\", "\\\\").replace("'", "\\'");
        try (Statement statement = connection.createStatement()) {
            statement.execute("GET " + urlOf(file.path()) + " 'file://" + folder + "/'");
            Files.copy(copy, out);
        } finally {
            Files.deleteIfExists(copy);
        }
        TableName table = tables.get(Integer.parseInt(file.path().split("/", -1)[2]));
        return BrokerMessage.attributes(
                "snowflake.db",
                database,
                "snowflake.schema",
                table.schema(),
                "snowflake.table",
                table.table(),
                TableAttributes.SCHEMA,
                table.schema(),
                TableAttributes.TABLE,
                table.table());
    }

    @Override
    public void delete(RemoteFile file) throws SQLException {
        remove(file.path());
    }

    /** Removes a file, or all the files of a folder. */
    void remove(String path) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute("REMOVE " + urlOf(path));
        }
    }

    @Override
    public void move(RemoteFile file, String to) {
        throw new UnsupportedOperationException("The source deletes unloaded files, and never archives them.");
    }

    @Override
    public String urlOf(String path) {
        return "@" + stage + "/" + path;
    }

    /** The connection is the source's, and outlives the reading of one unload. */
    @Override
    public void close() {}
}
