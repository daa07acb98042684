package io.headrace.plugins.ftp;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Dropped;
import io.headrace.rig.FileSourceSuite;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

class VsftpdTest extends FileSourceSuite {
    @Override
    protected Dropped newOrigin() throws Exception {
        return new Dropped(new VsftpdFolder(""));
    }

    @Test
    void aFileThatIsReplacedWithinItsMinuteByOneOfItsSizeIsRead() throws Exception {
        Instant first = Instant.parse("2026-03-01T10:15:07Z");
        putAt("1\n", first);
        start("").awaitValues("s", "1");
        putAt("2\n", first.plusSeconds(9));
        server.awaitValues("s", "1", "2");

        assertThat(server.records("s"))
                .map(record -> record.at("/attributes/mtime").asLong())
                .containsExactly(first.toEpochMilli(), first.toEpochMilli() + 9000);
    }

    @Test
    void aLinkToAFileIsFollowed() throws Exception {
        put("kept/a.json", "1");
        Files.createSymbolicLink(shelf().folder.resolve("in/a.json"), Path.of("../kept/a.json"));
        Files.createSymbolicLink(shelf().folder.resolve("in/broken.json"), Path.of("nowhere"));
        Files.createSymbolicLink(shelf().folder.resolve("in/up"), Path.of(".."));
        put("in/b.json", "2");
        start(", recursive: true").awaitValues("s", "1", "2");
    }

    @Test
    void aServerThatWantsItsTlsSessionReusedIsToldApart() throws Exception {
        origin.close();
        origin = new Dropped(new VsftpdFolder("ssl_enable=YES"));
        assertNamed(Map.of(
                origin.keys().replace("ftp://", "ftps://") + ", ca: "
                        + shelf().server.folder.resolve("tls.pem"),
                "require_ssl_reuse=NO"));
    }

    private VsftpdFolder shelf() {
        return (VsftpdFolder) origin.shelf;
    }

    private void putAt(String text, Instant time) throws IOException {
        Path upload = Files.writeString(shelf().folder.resolve("upload"), text);
        Files.setLastModifiedTime(upload, FileTime.from(time));
        Files.move(upload, shelf().folder.resolve("in/a.ndjson"), StandardCopyOption.ATOMIC_MOVE);
    }
}
