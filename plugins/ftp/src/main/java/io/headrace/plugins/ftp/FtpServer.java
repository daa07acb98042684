package io.headrace.plugins.ftp;

import static java.util.Objects.requireNonNullElse;

import io.headrace.engine.Names;
import io.headrace.kit.remote.Authorities;
import io.headrace.kit.remote.Remote;
import java.io.IOException;
import java.io.OutputStream;
import java.net.SocketTimeoutException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import javax.net.ssl.SSLException;
import org.apache.commons.net.ftp.FTP;
import org.apache.commons.net.ftp.FTPClient;
import org.apache.commons.net.ftp.FTPFile;
import org.apache.commons.net.ftp.FTPReply;
import org.apache.commons.net.ftp.FTPSClient;
import org.apache.commons.net.ftp.parser.MLSxEntryParser;
import org.jspecify.annotations.Nullable;

/** A server's files over FTP, with or without TLS, in passive mode. */
final class FtpServer extends FileServer {
    private static final Pattern MISREAD = Pattern.compile("[*?\\[\t]|  | -| $");

    private final FTPClient client;
    private final String home;

    /** Whether the server lists in the standard form (MLST), whose times are exact. */
    private final boolean hasFacts;

    FtpServer(FtpType.Config config) throws IOException {
        super(config.url());
        client = config.url().is("ftps")
                ? new ResumingFtpsClient(
                        config.implicitTls(), Authorities.read(config.ca()).context())
                : new FTPClient();
        try {
            logIn(config);
            home = requireNonNullElse(client.printWorkingDirectory(), "/");
            hasFacts = client.hasFeature("MLST");
        } catch (IOException | RuntimeException e) {
            Remote.close(client::disconnect);
            throw e;
        }
    }

    @Override
    String home() {
        return home;
    }

    @Override
    @Nullable
    List<RemoteFile> entries(String folder) throws IOException {
        return entries(folder, name -> true);
    }

    /** From within the folder, since servers take a path after LIST for a pattern. */
    private @Nullable List<RemoteFile> entries(String folder, Predicate<String> isWanted) throws IOException {
        if (!client.changeWorkingDirectory(folder)) {
            require(FTPReply.isNegativePermanent(client.getReplyCode()));
            return null;
        }
        FTPFile[] files = hasFacts ? client.mlistDir() : client.listFiles();
        require(FTPReply.isPositiveCompletion(client.getReplyCode()));
        List<RemoteFile> entries = new ArrayList<>();
        for (FTPFile file : files) {
            if (file != null && isName(file.getName()) && isWanted.test(file.getName())) {
                Optional.ofNullable(describe(folder + file.getName(), file)).ifPresent(entries::add);
            }
        }
        return entries;
    }

    /** Some servers take the path after MLST for a pattern too, or split it at spaces and join it with single ones. */
    @Override
    public @Nullable RemoteFile find(String path) throws IOException {
        if (!hasFacts) {
            RemoteFile asked = ask(path);
            return asked != null ? asked : findListed(path);
        }
        if (MISREAD.matcher(path).find()) {
            return findListed(path);
        }
        FTPFile file = client.mlistFile(path);
        require(file != null || FTPReply.isNegativePermanent(client.getReplyCode()));
        return file == null ? null : describe(path, file);
    }

    @Override
    public Map<String, String> download(RemoteFile file, OutputStream out) throws IOException {
        require(client.retrieveFile(file.path(), out), file.path(), "read");
        return attributesOf(file);
    }

    @Override
    public void delete(RemoteFile file) throws IOException {
        require(client.deleteFile(file.path()), file.path(), "delete");
    }

    @Override
    void makeFolder(String path) throws IOException {
        require(client.changeWorkingDirectory(path) || client.makeDirectory(path), path, "make");
    }

    @Override
    void rename(String from, String to) throws IOException {
        require(client.rename(from, to), from, "move");
    }

    @Override
    public void close() throws IOException {
        client.disconnect();
    }

    private void logIn(FtpType.Config config) throws IOException {
        client.setControlEncoding("UTF-8");
        client.setConnectTimeout((int) Remote.TIMEOUT.toMillis());
        client.setDefaultTimeout((int) Remote.TIMEOUT.toMillis());
        client.setDataTimeout(Remote.TIMEOUT);
        client.setBufferSize(64 << 10);

        connect(config);
        if (!client.login(config.user(), config.password().reveal())) {
            throw new Remote.Trouble("it refused the login (" + client.getReplyCode()
                    + "). Check user and password, and whether it wants ftps://.");
        }
        if (client instanceof ResumingFtpsClient secure) {
            secure.protectTransfers();
        }
        client.sendCommand("OPTS", "UTF8 ON");
        client.enterLocalPassiveMode();
        require(client.setFileType(FTP.BINARY_FILE_TYPE));
    }

    private void connect(FtpType.Config config) throws IOException {
        try {
            client.connect(
                    config.url().host(),
                    config.url().portOr(config.implicitTls() ? FTPSClient.DEFAULT_FTPS_PORT : FTP.DEFAULT_PORT));
        } catch (IOException e) {
            if (config.implicitTls() && e.getClass() == SSLException.class) {
                throw new Remote.Trouble("it does not start with TLS. Check the port, or remove implicitTls.");
            }
            if (!config.implicitTls() && e.getCause() instanceof SocketTimeoutException && client.getReplyCode() == 0) {
                throw new Remote.Trouble(
                        "it sent no greeting. Check that it is running. If it starts with TLS, use ftps:// with implicitTls: true.");
            }
            throw e;
        }
        require(FTPReply.isPositiveCompletion(client.getReplyCode()));
    }

    private @Nullable RemoteFile findListed(String path) throws IOException {
        int name = path.lastIndexOf('/') + 1;
        return requireNonNullElse(entries(path.substring(0, name), path.substring(name)::equals), List.<RemoteFile>of())
                .stream()
                .filter(each -> each.path().equals(path))
                .findFirst()
                .orElse(null);
    }

    /** A link stands for the file that it leads to. LIST gives only the minute, which would hide a file written twice in one. */
    private @Nullable RemoteFile describe(String path, FTPFile listed) throws IOException {
        if (!listed.isFile() && !listed.isDirectory()) {
            return ask(path);
        }
        Instant exact = hasFacts || listed.isDirectory() ? null : timeOf(path);
        Instant time = exact == null ? listed.getTimestampInstant() : exact;
        return new RemoteFile(
                listed.isDirectory() ? path + "/" : path, listed.getSize(), time == null ? 0 : time.toEpochMilli(), "");
    }

    /** Asks for a file's size and time. Null if the path is no file, or the server lacks those commands. */
    private @Nullable RemoteFile ask(String path) throws IOException {
        String size = requireNonNullElse(client.getSize(path), "").strip();
        require(!FTPReply.isNegativeTransient(client.getReplyCode()));
        Instant time = size.matches("\\d{1,18}") ? timeOf(path) : null;
        return time == null ? null : new RemoteFile(path, Long.parseLong(size), time.toEpochMilli(), "");
    }

    private @Nullable Instant timeOf(String path) throws IOException {
        String time = client.getModificationTime(path);
        require(!FTPReply.isNegativeTransient(client.getReplyCode()));
        return time == null ? null : MLSxEntryParser.parseGmtInstant(time.strip());
    }

    private void require(boolean hasWorked, String path, String verb) throws IOException {
        if (!hasWorked
                && (client.getReplyCode() == FTPReply.FILE_UNAVAILABLE
                        || client.getReplyCode() == FTPReply.FILE_NAME_NOT_ALLOWED)) {
            throw refused(path, verb);
        }
        require(hasWorked);
    }

    private void require(boolean hasWorked) throws IOException {
        if (!hasWorked) {
            throw new Remote.Trouble(
                    "it answered " + Names.quote(client.getReplyString().strip()) + ". Check its log.");
        }
    }
}
