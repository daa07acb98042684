package io.headrace.plugins.snowflake;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.io.Documents;
import io.headrace.engine.io.StoredDocument;
import io.headrace.engine.source.Inlet;
import io.headrace.engine.source.PollingType;
import io.headrace.kit.config.Settings;
import io.headrace.kit.files.After;
import io.headrace.kit.files.FileOptions;
import io.headrace.kit.files.FileTransfers;
import io.headrace.kit.files.Glob;
import io.headrace.kit.files.RemoteFiles;
import io.headrace.kit.files.RemoteOptions;
import io.headrace.kit.format.Format;
import io.headrace.kit.format.ReadOptions;
import io.headrace.kit.remote.Remote;
import io.headrace.kit.table.TableName;
import java.io.IOException;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Unloads the tables, and then reads the files as the sources for object stores do, which makes it exactly once.
 *
 * <p>The position names the unload's folder before anything is written there, so a restart can remove the files of an
 * unload that was cut short. No row is stored until the whole unload has ended.
 */
final class BulkSource implements PollingType.Source {
    private static final String POSITION = "unload";

    /** How far an unload has come. */
    private enum Phase {
        UNLOADING,
        READING,
        DONE
    }

    private final BulkType.Config config;
    private final Inlet inlet;
    private final Remote remote;

    BulkSource(BulkType.Config config, Inlet inlet) {
        this.config = config;
        this.inlet = inlet;
        this.remote = config.account().remote();
    }

    @Override
    public boolean poll() throws IOException {
        StoredDocument stored = inlet.position(POSITION);
        if (stored != null
                && phaseOf(stored) == Phase.DONE
                && stored.text("reload").equals(reload())) {
            return false;
        }
        Connection connection = remote.call(config.account()::connect);
        try {
            if (stored == null || phaseOf(stored) != Phase.READING) {
                unload(connection, stored);
            }
            read(connection, requireNonNull(inlet.position(POSITION)));
        } finally {
            Remote.close(connection);
        }
        return true;
    }

    @Override
    public Duration pause() {
        return Duration.ofSeconds(1);
    }

    private void unload(Connection connection, @Nullable StoredDocument earlier) throws IOException {
        if (earlier != null && phaseOf(earlier) == Phase.UNLOADING) {
            remote.run(() -> files(connection, earlier).remove(earlier.text("folder")));
        }
        List<UnloadedTable> tables = remote.call(() -> UnloadedTable.find(connection, config.tables()));
        Map<String, Object> position = Documents.object(
                "phase", Phase.UNLOADING.name(),
                "reload", reload(),
                "stage", config.stage(),
                "folder", "headrace/" + UUID.randomUUID() + "/",
                "tables",
                        tables.stream()
                                .map(table -> Documents.object(
                                        "schema",
                                        table.name().schema(),
                                        "table",
                                        table.name().table()))
                                .toList());
        inlet.commit(POSITION, position);
        StageFiles files = files(connection, requireNonNull(inlet.position(POSITION)));
        for (int i = 0; i < tables.size(); i++) {
            if (inlet.isStopping()) {
                return;
            }
            String copy = tables.get(i).copyInto(files.urlOf(position.get("folder") + "" + i + "/"));
            remote.run(() -> {
                try (Statement statement = connection.createStatement()) {
                    statement.execute(copy);
                }
            });
        }
        advance(requireNonNull(inlet.position(POSITION)), Phase.READING);
    }

    private void read(Connection connection, StoredDocument unload) throws IOException {
        if (phaseOf(unload) != Phase.READING) {
            return;
        }
        StageFiles files = files(connection, unload);
        FileOptions reading = new FileOptions(
                Glob.parse("*"),
                true,
                Format.parse("parquet"),
                config.stream(),
                false,
                null,
                Settings.of(ReadOptions.class, Map.of("skipUnionIndexes", "true")));
        try (PollingType.Source reader = FileTransfers.installed()
                .source(
                        unload.text("folder"),
                        Duration.ZERO,
                        new RemoteOptions(pause(), After.DELETE, null, reading),
                        inlet,
                        remote,
                        () -> files)) {
            if (reader.poll() || inlet.isStopping()) {
                return;
            }
        }
        List<RemoteFiles.RemoteFile> left = remote.call(() -> files.list(unload.text("folder"), true));
        if (!left.isEmpty()) {
            throw new IOException(
                    files.urlOf(left.get(0).path())
                            + " could not be read to its end. See the source's error records, and remove the file from the stage to go on without it.");
        }
        advance(unload, Phase.DONE);
    }

    private void advance(StoredDocument unload, Phase phase) throws IOException {
        Map<String, Object> position = new LinkedHashMap<>();
        unload.members().forEach((key, value) -> position.put(key.toString(), value));
        position.remove("version");
        position.put("phase", phase.name());
        inlet.commit(POSITION, position);
    }

    private StageFiles files(Connection connection, StoredDocument unload) {
        return new StageFiles(
                connection,
                unload.text("stage"),
                config.account().database(),
                unload.objects("tables").stream()
                        .map(table -> new TableName(table.text("schema"), table.text("table")))
                        .toList(),
                inlet.dataFolder().resolve("downloads").resolve("." + inlet.id()));
    }

    private static Phase phaseOf(StoredDocument unload) {
        return Phase.valueOf(unload.text("phase"));
    }

    private String reload() {
        return requireNonNullElse(config.reload(), "");
    }
}
