package io.headrace.conformance.rates;

import io.headrace.plugins.ftp.VsftpdFolder;
import java.io.IOException;
import org.apache.commons.net.ftp.FTP;
import org.apache.commons.net.ftp.FTPClient;
import org.apache.commons.net.ftp.FTPFile;

/** The {@code ftp} source beside Commons Net, on vsftpd without TLS. */
final class FtpTrial extends SourceTrial {
    private final VsftpdFolder shelf = new VsftpdFolder("");

    FtpTrial(int count) throws Exception {
        super(count);
        StoreSourceTrial.stock(shelf, count);
    }

    @Override
    String keys() {
        return StoreSourceTrial.keysOf(shelf, "127.0.0.1:" + shelf.server.port);
    }

    @Override
    void read(SyncedLog log) throws IOException {
        FTPClient client = new FTPClient();
        client.setBufferSize(64 << 10);
        client.connect("127.0.0.1", shelf.server.port);
        client.login("anonymous", "");
        client.enterLocalPassiveMode();
        client.setFileType(FTP.BINARY_FILE_TYPE);
        for (FTPFile file : client.listFiles("in")) {
            client.retrieveFile("in/" + file.getName(), log);
        }
        client.disconnect();
    }
}
