package io.headrace.plugins.ftp;

import com.jcraft.jsch.ChannelSftp;
import com.jcraft.jsch.JSchException;
import com.jcraft.jsch.Session;
import com.jcraft.jsch.SftpATTRS;
import com.jcraft.jsch.SftpException;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A server's files over SFTP. */
final class SftpServer extends FileServer {
    private final Session session;
    private final ChannelSftp channel;
    private final String home;

    SftpServer(SftpType.Config config) throws JSchException, SftpException, IOException {
        super(config.url());
        this.session = SshLogin.open(config);
        try {
            channel = (ChannelSftp) session.openChannel("sftp");
            channel.connect((int) Remote.TIMEOUT.toMillis());
            home = channel.pwd();
        } catch (JSchException | SftpException | RuntimeException e) {
            session.disconnect();
            throw e;
        }
    }

    @Override
    String home() {
        return home;
    }

    @Override
    @Nullable
    List<RemoteFile> entries(String folder) throws SftpException {
        List<RemoteFile> entries = new ArrayList<>();
        try {
            for (ChannelSftp.LsEntry each : channel.ls(literal(folder) + "*")) {
                String path = folder + each.getFilename();
                RemoteFile entry = !isName(each.getFilename())
                        ? null
                        : each.getAttrs().isLink()
                                ? find(path)
                                : each.getAttrs().isDir()
                                        ? new RemoteFile(path + "/", 0, 0, "")
                                        : entry(path, each.getAttrs());
                Optional.ofNullable(entry).ifPresent(entries::add);
            }
            return entries;
        } catch (SftpException e) {
            if (isMissingOrDenied(e)) {
                return null;
            }
            throw e;
        }
    }

    @Override
    public @Nullable RemoteFile find(String path) throws SftpException {
        try {
            return entry(path, channel.stat(literal(path)));
        } catch (SftpException e) {
            if (isMissingOrDenied(e)) {
                return null;
            }
            throw e;
        }
    }

    @Override
    public Map<String, String> download(RemoteFile file, OutputStream out) throws Exception {
        act(file.path(), "read", () -> channel.get(literal(file.path()), out));
        return attributesOf(file);
    }

    @Override
    public void delete(RemoteFile file) throws Exception {
        act(file.path(), "delete", () -> channel.rm(literal(file.path())));
    }

    @Override
    void makeFolder(String path) throws Exception {
        try {
            channel.stat(literal(path));
        } catch (SftpException missing) {
            act(path, "make", () -> channel.mkdir(path));
        }
    }

    @Override
    void rename(String from, String to) throws Exception {
        act(from, "move", () -> channel.rename(literal(from), literal(to)));
    }

    @Override
    public void close() {
        session.disconnect();
    }

    private void act(String path, String verb, Remote.Work action) throws Exception {
        try {
            action.run();
        } catch (SftpException e) {
            if (e.id == ChannelSftp.SSH_FX_PERMISSION_DENIED) {
                throw refused(path, verb);
            }
            throw e;
        }
    }

    private static boolean isMissingOrDenied(SftpException failure) {
        return failure.id == ChannelSftp.SSH_FX_NO_SUCH_FILE || failure.id == ChannelSftp.SSH_FX_PERMISSION_DENIED;
    }

    private static @Nullable RemoteFile entry(String path, SftpATTRS its) {
        return its.isDir() || its.isFifo() || its.isSock() || its.isChr()
                ? null
                : new RemoteFile(path, its.getSize(), Integer.toUnsignedLong(its.getMTime()) * 1000, "");
    }

    /** The client takes paths for patterns. */
    private static String literal(String path) {
        return path.replaceAll("[\\\\*?]", "\\\\$0");
    }
}
