database_name: pg_influence
sqlalchemy_uri: postgresql+psycopg2://bi_reader@db.example/demo
expose_in_sqllab: true
allow_csv_upload: false
extra: {}
uuid: 461ebf8a-7610-5ea5-ab8c-9c9fddb7528d
version: 1.0.0
