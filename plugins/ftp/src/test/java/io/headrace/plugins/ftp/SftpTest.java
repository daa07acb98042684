package io.headrace.plugins.ftp;

import static org.assertj.core.api.Assertions.assertThat;

import io.headrace.rig.Dropped;
import io.headrace.rig.FileSourceSuite;
import java.nio.file.Files;
import java.util.List;
import org.junit.jupiter.api.Test;

class SftpTest extends FileSourceSuite {
    @Override
    protected Dropped newOrigin() throws Exception {
        return new Dropped(new SftpFolder());
    }

    @Test
    void anyOfAServersKeysMayBePinnedAndATildeIsTheHome() throws Exception {
        SftpFolder sftp = (SftpFolder) origin.shelf;
        put("in/a.json", "1");
        origin.start(
                        server,
                        origin.keys()
                                .replace(sftp.fingerprint, sftp.fingerprintOf("rsa"))
                                .replace("path: in", "path: ~/in"))
                .awaitValues("s", "1");
    }

    @Test
    void aNameThatIsNotUtf8IsReportedAndHoldsNoOtherBack() throws Exception {
        ((SftpFolder) origin.shelf).server.run("sh", "-c", "echo 0 > home/in/$(printf 'caf\\351').json");
        put("in/z.json", "1");
        start("").awaitValues("s", "1");
        assertThat(server.awaitStalled("s")).contains("in/caf\uFFFD.json: its name is not UTF-8");
    }

    @Test
    void keysAndKnownHostsWorkAsPeopleSaveThem() throws Exception {
        SftpFolder sftp = (SftpFolder) origin.shelf;
        sftp.server.write(
                "known",
                "[127.0.0.1]:" + origin.relay.port() + " " + Files.readString(sftp.server.folder.resolve("host.pub")));
        sftp.server.run("ssh-keygen", "-H", "-f", "known");
        for (String name : List.of("known", "user")) {
            sftp.server.write(
                    name,
                    "\uFEFF"
                            + Files.readString(sftp.server.folder.resolve(name)).replace("\n", " \r\n") + "\r\n");
        }
        put("in/a.json", "1");

        origin.start(
                        server,
                        origin.keys()
                                .replace(
                                        "hostKey: '" + sftp.fingerprint + "'",
                                        "knownHosts: " + sftp.server.folder.resolve("known")))
                .awaitValues("s", "1");
    }
}
