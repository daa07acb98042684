package io.headrace.plugins.iceberg.catalog;

import java.util.Map;
import org.apache.iceberg.aws.AwsClientProperties;
import org.apache.iceberg.aws.HttpClientProperties;
import org.apache.iceberg.aws.s3.S3FileIOAwsClientFactory;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.services.s3.S3AsyncClient;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.S3ClientBuilder;

/**
 * Makes S3 clients as Iceberg's properties say. Iceberg's usual factory needs the clients of Glue, KMS and DynamoDB too, and sends
 * Amazon's newer checksums, which many stores lack. Uploads carry an MD5 instead.
 */
@SuppressWarnings("serial") // Iceberg's interface is serializable for the sake of Spark.
public final class S3Clients implements S3FileIOAwsClientFactory {
    private Map<String, String> properties = Map.of();

    @Override
    public void initialize(Map<String, String> given) {
        properties = given;
    }

    @Override
    public S3Client s3() {
        S3FileIOProperties s3 = new S3FileIOProperties(properties);
        AwsClientProperties aws = new AwsClientProperties(properties);
        S3ClientBuilder client = S3Client.builder()
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED);
        aws.applyClientRegionConfiguration(client);
        new HttpClientProperties(properties).applyHttpClientConfigurations(client);
        s3.applyEndpointConfigurations(client);
        s3.applyServiceConfigurations(client);
        s3.applyCredentialConfigurations(aws, client);
        s3.applySignerConfiguration(client);
        s3.applyRetryConfigurations(client);
        return client.build();
    }

    @Override
    public S3AsyncClient s3Async() {
        throw new UnsupportedOperationException("s3.analytics-accelerator.enabled is not supported");
    }
}
