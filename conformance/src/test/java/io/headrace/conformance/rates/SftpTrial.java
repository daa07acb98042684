package io.headrace.conformance.rates;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.jcraft.jsch.ChannelSftp;
import com.jcraft.jsch.JSch;
import com.jcraft.jsch.Session;
import io.headrace.plugins.ftp.SftpFolder;
import java.nio.file.Files;

/** The {@code sftp} source beside JSch. */
final class SftpTrial extends SourceTrial {
    private final SftpFolder shelf = new SftpFolder();

    SftpTrial(int count) throws Exception {
        super(count);
        StoreSourceTrial.stock(shelf, count);
        shelf.server.write(
                "known",
                "[127.0.0.1]:" + shelf.server.port + " " + Files.readString(shelf.server.folder.resolve("host.pub")));
    }

    @Override
    String keys() {
        return StoreSourceTrial.keysOf(shelf, "127.0.0.1:" + shelf.server.port);
    }

    @Override
    void read(SyncedLog log) throws Exception {
        JSch client = new JSch();
        client.addIdentity(shelf.server.folder + "/user", "sesame".getBytes(UTF_8));
        client.setKnownHosts(shelf.server.folder + "/known");
        Session session = client.getSession(System.getProperty("user.name"), "127.0.0.1", shelf.server.port);
        session.connect();
        ChannelSftp channel = (ChannelSftp) session.openChannel("sftp");
        channel.connect();
        for (ChannelSftp.LsEntry file : channel.ls("in/*.ndjson")) {
            channel.get("in/" + file.getFilename(), log);
        }
        session.disconnect();
    }
}
