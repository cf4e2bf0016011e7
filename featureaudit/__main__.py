from featureaudit.cli import start

start()
