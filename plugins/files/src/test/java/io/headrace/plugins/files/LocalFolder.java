package io.headrace.plugins.files;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Output;
import io.headrace.rig.Project;
import io.headrace.testkit.Destination;
import io.headrace.testkit.Origin;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;

/** A folder on this machine, whose outage is a file in its place. */
public final class LocalFolder {
    private final Path parent = Files.createTempDirectory("headrace-folder").toRealPath();
    private final Path path = Files.createDirectory(parent.resolve("here"));
    private final Path away = parent.resolve("away");

    private LocalFolder() throws IOException {}

    private Path now() {
        return Files.exists(away) ? away : path;
    }

    private void cut() throws IOException {
        Files.move(path, away);
        Files.createFile(path);
    }

    private void mend() throws IOException {
        Files.delete(path);
        Files.move(away, path);
    }

    /** What a {@code directory} or {@code tail} source reads. */
    public static final class Watched extends Origin {
        private final LocalFolder folder = new LocalFolder();
        private final boolean isTailed;
        private int files;

        public Watched(boolean isTailed) throws IOException {
            this.isTailed = isTailed;
        }

        @Override
        public String keys() {
            return (isTailed ? "type: tail, format: ndjson" : "type: directory, settle: 50ms") + ", path: " + address();
        }

        @Override
        public boolean isExact() {
            return true;
        }

        @Override
        public String address() {
            return folder.path.toString();
        }

        @Override
        public void send(List<String> bodies) throws IOException {
            Files.write(
                    folder.now().resolve("%04d.ndjson".formatted(isTailed ? 1 : ++files)),
                    bodies,
                    StandardOpenOption.CREATE,
                    StandardOpenOption.APPEND);
        }

        @Override
        public Map<String, String> attributes() {
            return Map.of("file", address() + "/0001.ndjson", "filename", "0001.ndjson", "offset", "0");
        }

        @Override
        public void cut() throws IOException {
            folder.cut();
        }

        @Override
        public void mend() throws IOException {
            folder.mend();
        }

        @Override
        public void close() throws IOException {
            Project.delete(folder.parent);
        }
    }

    /** What a {@code files} target writes to. */
    public static final class Written extends Destination {
        private final LocalFolder folder = new LocalFolder();

        public Written() throws IOException {
            // Any root that is only missing would be made.
            Files.createFile(folder.path.resolve("nowhere"));
        }

        @Override
        public String keys() {
            return "type: files, maxIdle: 200ms, root: " + address();
        }

        @Override
        public boolean isExact() {
            return true;
        }

        @Override
        public String address() {
            return folder.path.toString();
        }

        @Override
        public List<String> values() throws IOException {
            return Output.lines(folder.path);
        }

        @Override
        public String colourKeys() {
            return ", directory: \"${record:attribute('colour.of-it')}\"";
        }

        @Override
        public void assertColoured() throws IOException {
            assertThat(Output.byDirectory(folder.path)).containsEntry("blå", List.of("{\"n\":1}"));
        }

        @Override
        public Map.Entry<String, String> poison() {
            return Map.entry("colour.of-it", "../elsewhere");
        }

        @Override
        public void cut() throws IOException {
            folder.cut();
        }

        @Override
        public void mend() throws IOException {
            folder.mend();
        }

        @Override
        public void close() throws IOException {
            Project.delete(folder.parent);
        }
    }
}
