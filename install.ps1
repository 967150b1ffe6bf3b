<#
.SYNOPSIS
Installs gitmem with uv, then runs `git mem setup` in the current folder.
.PARAMETER Source
A path or a git URL. Defaults to the checkout that holds this script.
.PARAMETER Yes
Do not ask before setting up.
#>
param([string]$Source, [switch]$Yes)

# A release fills this in.
$RELEASE_SOURCE=""

# Failures throw rather than exit, which would close the window of someone who piped this into iex.
if (-not $Source) {
    $inCheckout = $PSScriptRoot -and (Test-Path -LiteralPath (Join-Path $PSScriptRoot 'gitmem/__init__.py'))
    $Source = if ($inCheckout) { $PSScriptRoot } else { $RELEASE_SOURCE }
}
if ($Source -like 'git+*') {
    $requirement = $Source
} elseif ($Source -like '*://*') {
    $requirement = "git+$Source"
} elseif ($Source -match '^([^/\\:]+@[^/\\:]+):(.+)$') {
    $requirement = "git+ssh://$($Matches[1])/$($Matches[2])"
} elseif ($Source -and (Test-Path -LiteralPath $Source)) {
    $requirement = (Resolve-Path -LiteralPath $Source).ProviderPath
} else {
    # A bare word would be looked up on PyPI, where "gitmem" is another project.
    throw "'$Source' is neither a path nor a git URL. Run: .\install.ps1 PATH-OR-URL"
}
if (-not (Get-Command git -ErrorAction SilentlyContinue)) {
    throw 'git is not installed. Install git 2.39 or later, then run this again.'
}

$uv = 'uv'
if (-not (Get-Command $uv -ErrorAction SilentlyContinue)) {
    Write-Host 'Installing uv, which gives gitmem a Python of its own.'
    $env:UV_INSTALL_DIR = Join-Path $HOME '.local/bin'
    Invoke-RestMethod https://astral.sh/uv/install.ps1 -ErrorAction Stop | Invoke-Expression
    $uv = Join-Path $env:UV_INSTALL_DIR 'uv'
}

# ast-grep has no wheels for Windows on Arm, which runs an x86-64 Python by emulation.
$python = if ($env:PROCESSOR_ARCHITECTURE -eq 'ARM64') { 'cpython-3.13-windows-x86_64-none' } else { '>=3.11,<3.14' }
& $uv tool install --reinstall-package git-mem --python $python $requirement
if ($LASTEXITCODE) { throw 'uv could not install gitmem.' }

$setup = @('setup')
if ($Yes) { $setup += '--yes' }
& (Join-Path (& $uv tool dir --bin) 'git-mem') @setup
if ($LASTEXITCODE) { throw 'gitmem is installed, but setup did not finish. Run: git mem setup' }
