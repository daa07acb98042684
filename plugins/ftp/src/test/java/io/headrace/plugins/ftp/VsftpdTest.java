package io.headrace.plugins.ftp;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Dropped;
import io.headrace.rig.FileSourceSuite;
import io.headrace.testkit.Subject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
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

    /** Many transfers follow each other, since under TLS 1.3 each uses up the ticket that the one before it got. */
    @Test
    void transfersReuseTheTlsSessionAsTheServerDemands() throws Exception {
        origin.close();
        origin = new Dropped(new VsftpdFolder("ssl_enable=YES\nrequire_ssl_reuse=YES"));
        for (int i = 1; i <= 12; i++) {
            origin.shelf.put("in/%02d.ndjson".formatted(i), (i % 4 == 0 ? "" : "" + i).getBytes(UTF_8));
        }
        origin.start(
                server,
                origin.keys().replace("ftp://", "ftps://") + ", after: delete, ca: "
                        + shelf().server.folder.resolve("tls.pem"));

        Subject.eventually(() -> assertThat(origin.shelf.paths()).isEmpty());
        assertThat(server.values("s")).containsExactlyInAnyOrder("1", "2", "3", "5", "6", "7", "9", "10", "11");
        assertThat(origin.relay.connections()).as("logins").isEqualTo(1);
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
