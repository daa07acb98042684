<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.headrace</groupId>
    <artifactId>headrace-engines</artifactId>
    <version>0.1.0</version>
    <relativePath>../../scripting/engines.xml</relativePath>
  </parent>
  <artifactId>headrace-jars-elasticmq</artifactId>
  <packaging>pom</packaging>
  <description>ElasticMQ, which speaks SQS. It has a class path of its own in the tests.</description>

  <dependencies>
    <dependency>
      <groupId>org.elasticmq</groupId>
      <artifactId>elasticmq-server_2.13</artifactId>
      <version>1.7.1</version>
    </dependency>
  </dependencies>
</project>
